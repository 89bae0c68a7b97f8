package io.weft.simulation;

import io.weft.am.coordinator.Action;
import io.weft.core.control.Role;
import io.weft.core.control.SilenceLimit;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import io.weft.core.training.TrainingMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A cluster with one job on it. All chance in it comes from one seed. */
final class World {
  final Plan plan;
  final Random random;
  final Scheduler scheduler = new Scheduler();
  final Trace trace = new Trace(scheduler);
  final Network network = new Network(this);
  final Hdfs hdfs = new Hdfs(this);
  final Troubles troubles = new Troubles(this);
  final Faults faults = new Faults(this);
  final List<Node> nodes;

  /** Every process that was ever started, in order. */
  final List<Program> programs = new ArrayList<>();

  final List<Invariant> invariants;

  /** How many containers the queue has room for. */
  int room = Integer.MAX_VALUE;

  /** Until when some worker is known to be reading, computing or writing. */
  long lastWorked;

  // Where a test can strike at an exact moment.
  Consumer<Action> onAction = action -> {};
  Consumer<Agent> onAgentStart = agent -> {};
  Consumer<TaskProgram> onTaskStart = task -> {};
  BiConsumer<ServerProgram, Request> onRefused = (server, request) -> {};
  Runnable onSurvey = () -> {};

  private final Node resourceManager = new Node("rm");
  private Application application;

  World(Plan plan, long seed) {
    this.plan = plan;
    // Neighbouring seeds would otherwise begin with nearly the same numbers.
    random = new Random(new SplittableRandom(seed).nextLong());
    nodes = IntStream.range(0, plan.nodes).mapToObj(n -> new Node("node" + n)).toList();
    invariants = Invariant.all(this);
    scheduler.every(1000, () -> invariants.forEach(Invariant::onSecond));
    submit();
  }

  /** Submits the plan as it now stands, on the same folders. */
  void submit() {
    trace.add("owner", "submits " + plan);
    application =
        new Application(this, application == null ? 1 : application.number + 1, plan.settings());
    troubles.begin(0);
  }

  Application application() {
    return application;
  }

  long now() {
    return scheduler.now();
  }

  void runUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      scheduler.step();
    }
  }

  /** Runs until the application has ended and YARN has cleared up, and judges the result. */
  Summary runToEnd() {
    runUntil(() -> application.summary() != null);
    invariants.forEach(invariant -> invariant.onEnd(application.summary()));
    long deadline = Math.max(now(), troubles.calmAt()) + plan.killTime + 1000;
    runUntil(() -> now() > deadline || programs.stream().noneMatch(Program::isAlive));
    invariants.forEach(Invariant::onClearedUp);
    return application.summary();
  }

  /** The present master's view; null if there is none to ask. */
  JobStatus status() {
    Master master = application.master();
    return master == null || !master.isAlive() || master.coordinator() == null
        ? null
        : master.coordinator().status();
  }

  <T extends Program> List<T> living(Class<T> type) {
    return programs.stream()
        .filter(Program::isAlive)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  Node node(String name) {
    return nodes.get(Integer.parseInt(name.substring("node".length())));
  }

  boolean reachesYarn(Node node) {
    return network.connects(node, resourceManager);
  }

  long silenceLimit(Role role) {
    return SilenceLimit.of(role, TrainingMethod.GRADIENT, application.settings).time().toMillis();
  }

  long between(long least, long most) {
    return least + random.nextInt((int) (most - least) + 1);
  }

  long startDelay() {
    return between(200, 700);
  }

  long diskDelay() {
    return between(1, plan.diskTime);
  }

  long killDelay() {
    return between(1, plan.killTime);
  }
}
