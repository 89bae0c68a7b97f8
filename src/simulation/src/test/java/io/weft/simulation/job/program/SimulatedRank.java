package io.weft.simulation.job.program;

import io.weft.container.agent.RunProcesses;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.ProgramMetrics;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedTask;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The user's processes in one container, for one run. It is announced as a fact when it starts.
 *
 * <p>It goes on from the step that was restored, reports each step, saves some, and writes one file
 * of output as it begins and another as it ends. On SIGTERM it saves, and exits with 0. Under a
 * collective framework it computes a step only while it can reach its peers and they have caught
 * up, and it dies once it sees that one of them has. A server only serves, until it is killed.
 */
public final class SimulatedRank extends SimulatedTask {
  private static final long POLL_EVERY = 150;

  final SimulatedRun run;
  final ClusterSpec group;
  private final ProgramJob job;
  private final Role role;
  private final List<Integer> ranks;
  private ProgramExit exit = failed(ProgramExit.Kind.FAILED, "was killed by SIGKILL");
  private long step;
  private long computed;
  private long reportedStep = -1;
  private boolean isTerminating;
  private RankFile checkpointFile;
  private boolean hung;

  /** Whether a fault has kept it from working, which is a reason to give it up. */
  boolean wasHeldUp;

  SimulatedRank(SimulatedRun run, ClusterSpec group) {
    super(run.agent, run.spec.id());
    this.run = run;
    this.group = group;
    job = run.job;
    role = agent.container.role;
    step = run.restoredStep;
    int first = run.spec.rank() * job.ranksPerWorker();
    ranks =
        role == Role.SERVER
            ? List.of()
            : IntStream.range(first, first + job.ranksPerWorker()).boxed().toList();
  }

  /** Whether it took the place of a failed rank in a group that ran on. */
  boolean wasRestartedAlone() {
    return run.spec.id() > group.generation();
  }

  /** How many workers the application's previous group had; 0 if this is its first. */
  int previousWorkers() {
    return ofThisApplication()
        .map(other -> other.group)
        .filter(other -> other.generation() < group.generation())
        .max(Comparator.comparingLong(ClusterSpec::generation))
        .map(other -> other.workers().size())
        .orElse(0);
  }

  /** Whether its group was started in order to take in more workers, or is the first. */
  boolean isGrowth() {
    return !wasRestartedAlone() && group.workers().size() > previousWorkers();
  }

  boolean hasSucceeded() {
    return !isAlive() && exit.kind() == ProgramExit.Kind.DONE && step >= job.steps();
  }

  /** Only then does the agent hold it to a deadline. */
  boolean hasReported() {
    return computed > 0;
  }

  /** Computes nothing from now on. Its peers wait for it, so any of them may be blamed. */
  public void hang() {
    log("hangs");
    hung = true;
    (job.framework().isCollective() ? members().values().stream() : Stream.of(this))
        .forEach(
            rank -> {
              rank.wasHeldUp = true;
              cluster.faultLog.onHarmed(rank.agent.task);
            });
  }

  /** Dies as if another process had taken its port. */
  void losePort() {
    exit = failed(ProgramExit.Kind.PORT_TAKEN, "exited with code 1");
    crash();
  }

  @Override
  public void start() {
    if (computes()) {
      writeOutput("begun");
      poll();
    }
  }

  @Override
  public void onOrders(Message.Orders orders) {
    throw new AssertionError("A user's program is given no orders.");
  }

  private boolean computes() {
    return role == Role.WORKER && (run.spec.rank() == 0 || !job.onlyChiefComputes());
  }

  private void poll() {
    if (hung) {
      // Only a deadline can tell this from work, so the wait for one is no fault of the master's.
      cluster.lastWorked = Math.max(cluster.lastWorked, cluster.now());
      control.after(POLL_EVERY, this::poll);
      return;
    }
    if (isTerminating) {
      if (step > run.restoredStep && step % job.saveEvery() != 0) {
        save();
      }
      // As a script does whose handler saves and then calls exit(0).
      end(ProgramExit.DONE);
      return;
    }
    List<SimulatedRank> needed = neededPeers();
    if (step >= job.steps()) {
      writeOutput("ended");
      end(ProgramExit.DONE);
    } else if (needed.stream().anyMatch(peer -> peer != null && isSeenDead(peer))) {
      end(failed(ProgramExit.Kind.PEER_LOST, "exited with code 1"));
    } else if (needed.stream().allMatch(peer -> peer != null && letsThisGoOn(peer))) {
      long time =
          slowness * cluster.between(cluster.config.batchTime / 2, cluster.config.batchTime);
      cluster.lastWorked = Math.max(cluster.lastWorked, cluster.now() + time);
      control.after(time, this::onStepDone);
    } else {
      control.after(POLL_EVERY, this::poll);
    }
  }

  private void onStepDone() {
    step++;
    computed++;

    if (step % job.saveEvery() == 0) {
      save();
    }
    poll();
  }

  /** The ranks of one container finish a save one after the other. */
  private void save() {
    if (job.saving() == ProgramJob.Saving.CHECKPOINT_FILE) {
      checkpointFile = fileOf(0);
      return;
    }
    for (int rank : ranks) {
      RankFile file = fileOf(rank);
      control.pause(POLL_EVERY / 5);
      control.emit(() -> run.stepsOf(rank).put(file.step(), file));
    }
  }

  private void writeOutput(String name) {
    for (int rank : ranks) {
      run.output
          .computeIfAbsent(rank, none -> new TreeMap<>())
          .put(name + "-" + rank, fileOf(rank));
    }
  }

  private RankFile fileOf(int rank) {
    long all = (long) group.workers().size() * job.ranksPerWorker();
    return new RankFile(application.number, group.generation(), run.spec.id(), rank, all, step);
  }

  private void end(ProgramExit how) {
    control.emit(
        () -> {
          exit = how;
          log(how);
          kill();
        });
  }

  /** Null for each that has not started. */
  private List<SimulatedRank> neededPeers() {
    if (!job.framework().isCollective()) {
      return List.of();
    }
    Map<String, SimulatedRank> members = members();
    return Stream.of(Role.values())
        .filter(theirs -> theirs == Role.SERVER || !job.async())
        .flatMap(theirs -> IntStream.range(0, group.of(theirs).size()).mapToObj(theirs::taskName))
        .map(members::get)
        .toList();
  }

  /** The newest process in each place of its group. */
  private Map<String, SimulatedRank> members() {
    Map<String, SimulatedRank> members = new LinkedHashMap<>();
    ofThisApplication()
        .filter(other -> other.group.generation() == group.generation())
        .forEach(other -> members.put(other.role.taskName(other.run.spec.rank()), other));
    return members;
  }

  private Stream<SimulatedRank> ofThisApplication() {
    return cluster.processes.stream()
        .filter(other -> other instanceof SimulatedRank && other.application == application)
        .map(SimulatedRank.class::cast);
  }

  /** A peer on a node that is down or cut off only falls silent. */
  private boolean isSeenDead(SimulatedRank peer) {
    return !peer.isAlive() && !peer.hasSucceeded() && cluster.network.connects(node, peer.node);
  }

  private boolean letsThisGoOn(SimulatedRank peer) {
    return peer.hasSucceeded()
        || (peer.canRun()
            && cluster.network.connects(node, peer.node)
            && (!peer.computes() || peer.step >= step));
  }

  private static ProgramExit failed(ProgramExit.Kind kind, String cause) {
    return new ProgramExit(kind, new Failure(Failure.Kind.CRASH, cause, ""), "");
  }

  RunProcesses asSeenByAgent() {
    return new AgentsView();
  }

  private final class AgentsView implements RunProcesses {
    @Override
    public long pid() {
      return 0;
    }

    @Override
    public List<Integer> ranks() {
      return ranks;
    }

    @Override
    public Optional<ProgramExit> exit() {
      return isAlive() ? Optional.empty() : Optional.of(exit);
    }

    @Override
    public Activity activity() {
      return new Activity(isAlive() && !canRun(), computed, Duration.ZERO);
    }

    @Override
    public Reports takeReports() {
      boolean isNew = computed > 0 && step != reportedStep;
      reportedStep = step;
      return new Reports(
          isNew,
          isNew
              ? List.of(
                  new ProgramMetrics(
                      0, step, (long) job.steps(), Map.of("loss", Double.toString(1.0 / step))))
              : List.of());
    }

    @Override
    public void finishEvents(Runnable onDone) {
      agent.thread.execute(onDone);
    }

    @Override
    public void terminate() {
      isTerminating = computes();
    }

    @Override
    public Optional<Failure> blockedConnection() {
      return Optional.empty();
    }

    @Override
    public void relayOutput(boolean last, Predicate<Message> master) {}

    @Override
    public void lookAtSavedFiles() {
      RankFile file = checkpointFile;
      checkpointFile = null;
      if (file != null) {
        agent.background.pause(POLL_EVERY);
        agent.background.emit(() -> run.stepsOf(0).put(file.step(), file));
      }
    }

    @Override
    public void dumpThreads(Consumer<String> onDump) {
      agent.thread.after(SimulatedAgent.DUMP_TIME, () -> onDump.accept("The stacks of " + name));
    }

    /** Only a fault that has touched some container of late excuses this. */
    @Override
    public void abort(Consumer<String> onDump) {
      long past = 2 * application.settings.get(Options.PROGRESS_TIMEOUT).toMillis();
      if (!wasHeldUp
          && ofThisApplication()
              .anyMatch(rank -> cluster.faultLog.disturbance(rank.agent.container, past) > 0)) {
        wasHeldUp = true;
        cluster.faultLog.onHarmed(agent.task);
      }
      SimulatedRank.this.kill();
      dumpThreads(onDump);
    }

    @Override
    public void kill() {
      if (!run.sparesProcesses) {
        killSlowly(cluster.between(1, POLL_EVERY));
      }
    }

    @Override
    public void awaitGone() {
      if (!run.sparesProcesses) {
        SimulatedRank.this.kill();
      }
    }
  }
}
