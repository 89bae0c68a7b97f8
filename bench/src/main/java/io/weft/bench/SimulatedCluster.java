package io.weft.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.am.coordinator.Coordinator;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Clock;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.RecoveredState;
import io.weft.api.Target;
import io.weft.core.Json;
import io.weft.core.control.Assignment;
import io.weft.core.control.Failure;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.features.Encoding;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobStatus;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.TrainingMethod;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The real coordinator, in real time, with a YARN and tasks that answer at once. Messages go
 * through JSON, as on a link. For one thread, whose time is therefore the master's.
 */
final class SimulatedCluster implements Clock {
  private static final long TICK_MILLIS = 100;
  private static final int ROWS_IN_A_LANE = 1_000_000;

  private static final class Agent {
    final String container;
    final String task;
    long incarnation;
    @Nullable TaskState state;
    Assignment assignment = new Assignment.Idle();

    Agent(String container, String task) {
      this.container = container;
      this.task = task;
    }
  }

  private final Coordinator coordinator;
  private final int lanes;
  private final long ticksPerHeartbeat;
  private final Map<String, Agent> agents = new LinkedHashMap<>();
  private final Queue<Supplier<Event>> inbox = new ArrayDeque<>();
  private final Set<Role> granted = EnumSet.noneOf(Role.class);
  private long ticks;
  private long nextTick;

  /** Only orders for a later generation of the servers count as training. */
  private long lostGeneration;

  SimulatedCluster(int workers, int servers) {
    lanes = workers;
    Settings settings =
        new Settings(Map.of())
            .with(Options.WORKERS, "" + workers)
            .with(Options.SERVERS, "" + servers)
            .with(Options.LANES, "" + lanes)
            .with(Options.CHECKPOINT_EVERY, "1h")
            .with(Options.PROGRESS_TIMEOUT, "1h");
    ticksPerHeartbeat = HeartbeatInterval.period(settings).toMillis() / TICK_MILLIS;
    Encoding encoding =
        new Encoding(List.of("0", "1"), Encoding.Scale.NONE, 100, 10, List.of(), List.of(), null);
    coordinator =
        new Coordinator(
            "application",
            new JobStatus.MasterStatus("master", 1, 1),
            settings,
            new JobType.Training(TrainingMethod.GRADIENT, Target.BINARY, encoding),
            new RecoveredState(null, Map.of(), List.of()),
            this);
  }

  @Override
  public long awake() {
    return System.nanoTime() / 1_000_000;
  }

  @Override
  public long wall() {
    return System.currentTimeMillis();
  }

  /**
   * Runs until every lane is in the orders of a live worker, and returns the seconds that this
   * took.
   */
  double untilAllTrain() {
    long began = System.nanoTime();
    do {
      handleNextEvent();
    } while (!inbox.isEmpty() || lanesInTraining() < lanes);
    return (System.nanoTime() - began) / 1e9;
  }

  /** Runs for a while, and returns the share of that time in which the thread was busy. */
  double load(Duration window) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long busy = threads.getCurrentThreadCpuTime();
    long began = System.nanoTime();
    while (System.nanoTime() - began < window.toNanos()) {
      handleNextEvent();
    }
    return (threads.getCurrentThreadCpuTime() - busy) / (double) (System.nanoTime() - began);
  }

  void crash(Role role, int index) {
    Agent agent =
        agents.values().stream()
            .filter(each -> each.task.equals(role.taskName(index)))
            .findAny()
            .orElseThrow();
    if (agent.assignment instanceof Assignment.Serve serve) {
      lostGeneration = serve.generation();
    }
    agent.state = null;
    agent.assignment = new Assignment.Idle();
    report(agent, new Failure(Failure.Kind.CRASH, "was killed", ""));
  }

  private long lanesInTraining() {
    return agents.values().stream()
        .mapToLong(
            agent ->
                agent.assignment instanceof Assignment.Train train
                        && train.servers().generation() > lostGeneration
                    ? train.lanes().size()
                    : 0)
        .sum();
  }

  private void handleNextEvent() {
    if (inbox.isEmpty()) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(nextTick - awake()));
    }
    if (nextTick == 0 || awake() >= nextTick) {
      nextTick = awake() + TICK_MILLIS;
      tick();
    }
    coordinator.handle(inbox.remove().get()).forEach(this::perform);
  }

  private void tick() {
    inbox.add(Event.Tick::new);
    long phase = ticks++;
    for (Agent agent : agents.values()) {
      if (phase++ % ticksPerHeartbeat == 0) {
        String heartbeat =
            Json.write(
                new Message.TaskHeartbeat(
                    agent.incarnation, 0, ticks, ticks, ticks, null, List.of(), List.of(), null));
        inbox.add(
            () ->
                new Event.HeartbeatReceived(
                    agent.container, Json.read(heartbeat, Message.TaskHeartbeat.class)));
      }
    }
  }

  private void perform(Action action) {
    if (action instanceof Action.Request request && granted.add(request.role())) {
      IntStream.range(0, request.count())
          .mapToObj(i -> request.role() + "-" + i)
          .forEach(id -> inbox.add(() -> new Event.Granted(id, "node-of-" + id, request.role())));
    } else if (action instanceof Action.Launch launch) {
      Agent agent = new Agent(launch.container(), launch.task());
      agents.put(agent.container, agent);
      report(agent, null);
    } else if (action instanceof Action.Send send) {
      // The reading is the agent's cost, and not the master's.
      checkState(!Json.write(send.orders(), Message.class).isEmpty());
      obey(requireNonNull(agents.get(send.container())), send.orders());
    } else if (action instanceof Action.Release || action instanceof Action.Finish) {
      throw new IllegalStateException(
          "The master could not keep up: " + coordinator.status().activity());
    }
  }

  private void obey(Agent agent, Message.Orders orders) {
    agent.incarnation = orders.incarnation();
    agent.assignment = orders.assignment();
    if (orders.incarnation() == 0) {
      return;
    }
    if (orders.assignment() instanceof Assignment.Serve serve) {
      agent.state =
          new TaskState.Server(1, serve.generation(), new TaskState.Stage.Serving(), null);
    } else if (Role.of(agent.task) == Role.SERVER) {
      agent.state =
          requireNonNullElse(
              agent.state, new TaskState.Server(1, 0, new TaskState.Stage.Empty(), null));
    } else if (orders.assignment() instanceof Assignment.Survey survey) {
      agent.state =
          new TaskState.Worker(
              orders.term(),
              List.of(),
              new PassResult.Surveyed(
                  survey.lanes().stream()
                      .map(
                          lane ->
                              new LaneRowCounts(
                                  lane,
                                  List.of(ROWS_IN_A_LANE),
                                  List.of(),
                                  ROWS_IN_A_LANE,
                                  0,
                                  null,
                                  0))
                      .toList()));
    } else {
      agent.state =
          new TaskState.Worker(
              orders.term(),
              orders.assignment() instanceof Assignment.Train train
                  ? train.lanes().stream().map(LaneRowCounts::lane).toList()
                  : List.of(),
              null);
    }
    report(agent, null);
  }

  private void report(Agent agent, @Nullable Failure failure) {
    String report =
        Json.write(
            new Message.AgentReport(
                agent.container,
                agent.task,
                1,
                List.of(),
                agent.incarnation,
                1,
                agent.state,
                failure));
    inbox.add(() -> new Event.Reported(Json.read(report, Message.AgentReport.class), false));
  }
}
