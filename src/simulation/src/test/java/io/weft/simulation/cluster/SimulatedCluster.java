package io.weft.simulation.cluster;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.core.control.Role;
import io.weft.core.control.SilenceLimit;
import io.weft.core.job.JobType;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A cluster with one job on it: YARN, the file system, the network and every process, on one {@link
 * Scheduler}. Everything runs on the thread of the test, and all chance comes from one seed, so a
 * history repeats exactly. The job's invariants are checked as it runs.
 */
public final class SimulatedCluster {
  public final SimulationConfig config;
  public final Random random;
  public final Scheduler scheduler = new Scheduler();
  public final Trace trace = new Trace(scheduler);
  public final SimulatedNetwork network = new SimulatedNetwork(this);
  public final SimulatedHdfs hdfs = new SimulatedHdfs(this);
  public final FaultLog faultLog = new FaultLog(this);

  public final List<Node> nodes;

  /** Every process that was ever started, in order. */
  public final List<SimulatedProcess> processes = new ArrayList<>();

  public final List<Invariant> invariants;

  /** How many containers the queue has room for. */
  public int room = Integer.MAX_VALUE;

  /** Until when some worker is known to be reading, computing or writing. */
  public long lastWorked;

  // Where a test can strike at an exact moment.
  public Consumer<Action> onAction = action -> {};
  public Consumer<SimulatedAgent> onAgentStart = agent -> {};
  public Consumer<SimulatedTask> onTaskStart = task -> {};
  public Consumer<Object> onFact = fact -> {};

  // Where a test can plant a defect in the master: in what its coordinator hears, and decides.
  public UnaryOperator<Event> rewriteEvent = event -> event;
  public UnaryOperator<List<Action>> rewriteActions = actions -> actions;
  public UnaryOperator<StagedResult> rewriteResult = result -> result;

  private final Node resourceManager = new Node("rm");
  private final Map<Class<?>, Object> shared = new HashMap<>();
  private YarnApplication application;

  public SimulatedCluster(SimulationConfig config, long seed) {
    this.config = config;
    // Neighbouring seeds would otherwise begin with nearly the same numbers.
    random = new Random(new SplittableRandom(seed).nextLong());
    nodes = IntStream.range(0, config.nodes).mapToObj(n -> new Node("node" + n)).toList();
    invariants = new ArrayList<>(config.job.invariants(this));
    scheduler.every(1000, () -> invariants.forEach(Invariant::onSecond));
    submit();
  }

  /** Submits the job with the options that it now has, on the same folders. */
  public void submit() {
    trace.add("owner", "submits " + config);
    application =
        new YarnApplication(
            this, application == null ? 1 : application.number + 1, config.settings());
    faultLog.begin(0);
  }

  /** This history's one instance of a class, for what the tasks of a kind must share. */
  public <T> T shared(Class<T> type, Supplier<T> first) {
    return type.cast(shared.computeIfAbsent(type, absent -> first.get()));
  }

  /** Tells the invariants, and any test that listens, of something that a task did. */
  public void announce(Object fact) {
    invariants.forEach(invariant -> invariant.onFact(fact));
    onFact.accept(fact);
  }

  public YarnApplication application() {
    return application;
  }

  public long now() {
    return scheduler.now();
  }

  public void runUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      scheduler.step();
    }
  }

  /** Runs until the application has ended and YARN has cleared up, and judges the result. */
  public Summary runToEnd() {
    runUntil(() -> application.summary() != null);
    invariants.forEach(invariant -> invariant.onEnd(application.summary()));
    long deadline = Math.max(now(), faultLog.calmAt()) + config.killTime + 1000;
    runUntil(() -> now() > deadline || processes.stream().noneMatch(SimulatedProcess::isAlive));
    invariants.forEach(Invariant::onClearedUp);
    return application.summary();
  }

  /** The present master's view; null if there is none to ask. */
  public JobStatus status() {
    SimulatedMaster master = application.master();
    return master == null || !master.isAlive() || master.coordinator() == null
        ? null
        : master.coordinator().status();
  }

  public <T extends SimulatedProcess> List<T> living(Class<T> type) {
    return processes.stream()
        .filter(SimulatedProcess::isAlive)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  public Node node(String name) {
    return nodes.get(Integer.parseInt(name.substring("node".length())));
  }

  public boolean reachesYarn(Node node) {
    return network.connects(node, resourceManager);
  }

  public long silenceLimit(Role role) {
    boolean rollsBack = role == Role.SERVER || config.job.type() instanceof JobType.Program;
    return SilenceLimit.of(application.settings, rollsBack).time().toMillis();
  }

  public long between(long least, long most) {
    return least + random.nextInt((int) (most - least) + 1);
  }

  public long startDelay() {
    return between(200, 700);
  }

  public long diskDelay() {
    return between(1, config.diskTime);
  }

  public long killDelay() {
    return between(1, config.killTime);
  }
}
