package io.weft.am.coordinator.program;

import static io.weft.core.HumanReadable.count;

import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.driver.OutputStagingFolder;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.Role;
import io.weft.core.control.RunStage;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Drives a user's own program through these states:
 *
 * <pre>
 * TakingOver          -> WaitingForTasks      no earlier master started the program
 * TakingOver          -> RunningProgram       one did
 * TakingOver          -> StoppingProgram      one did, and had begun to stop it
 * TakingOver          -> TerminatingProgram   one did, and had sent it SIGTERM
 * WaitingForTasks     -> RestoringCheckpoint  there are tasks enough, and each gets a rank
 * RestoringCheckpoint -> RunningProgram       every rank has the checkpoint and its ports
 * RestoringCheckpoint -> WaitingForTasks      a rank is lost or must leave, damage, or a stop
 * RunningProgram      -> CollectingOutput     the program has succeeded
 * RunningProgram      -> StoppingProgram      a rank has failed
 * RunningProgram      -> TerminatingProgram   a preemption, a rescale or a stop
 * TerminatingProgram  -> StoppingProgram      the workers have ended, or their time is up
 * StoppingProgram     -> WaitingForTasks      all have ended, and their steps are saved
 * CollectingOutput    -> StoppingProgram      a rank was lost with its output
 * </pre>
 *
 * <p>The job succeeds in CollectingOutput. This class makes every transition: a state is given only
 * the parts that it works with, and a function for each of its own moves.
 *
 * <p>One incarnation of a task can have many runs of the program, so restarting the group does not
 * in itself count as a failure of any task.
 */
public final class ProgramJobDriver implements JobDriver {
  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final CheckpointCoordinator coordinator;
  private final OutputStagingFolder output;

  private final ProgramCheckpoints checkpoints;
  private final RankFailures failures;
  private ProgramState state;
  private RankGroup group = RankGroup.NONE;

  /** Each worker's place in the last group that ran, by its name. */
  private Map<String, Integer> places = Map.of();

  /** Whether this application has ever started the program. */
  private boolean hasRun;

  public ProgramJobDriver(Dependencies dependencies) {
    context = dependencies.context();
    registry = dependencies.registry();
    coordinator = dependencies.checkpoints();
    output = dependencies.output();

    checkpoints = new ProgramCheckpoints(context, coordinator);
    failures = new RankFailures(context, dependencies.restartPolicy(), coordinator);
    state = new TakingOver(registry, () -> waitForTasks(0), this::adopt);
  }

  @Override
  public boolean advance(boolean stopping) {
    ProgramState before;
    do {
      before = state;
      state = context.isDecided() ? state : state.advance(stopping);
    } while (!state.equals(before));
    // A running program always counts as progress, since it may work without reporting anything.
    // Its agents detect a hang.
    return state instanceof RunningProgram;
  }

  @Override
  public void order() {
    Map<Task, Assignment> assignments = new HashMap<>();
    for (RankAssignment rank : group.ranks()) {
      if (rank instanceof RankAssignment.Run run && !run.isLost()) {
        Assignment.Transfer transfer =
            state.outputTransferOf(run).or(() -> checkpoints.transferOf(run)).orElse(null);
        assignments.put(
            run.task(),
            new Assignment.Program(
                run.spec(),
                group.cluster(),
                state.commandOf(run),
                checkpoints.savedStep(),
                transfer));
      }
    }
    for (Task task : registry.all()) {
      registry.order(task, assignments.getOrDefault(task, new Assignment.Idle()), null);
    }
  }

  @Override
  public String activity() {
    return state.activity();
  }

  @Override
  public boolean isSavedSince(long time) {
    return group.ranks().isEmpty();
  }

  /**
   * A collective's ranks all stay until the last has ended, since each may have files to commit.
   */
  @Override
  public boolean mayLeave(Task task, long since) {
    boolean isAlone =
        !context.get(Options.FRAMEWORK).isCollective() && state instanceof RunningProgram;
    return !(state instanceof TakingOver)
        && !group.any(
            rank ->
                rank.task().equals(task)
                    && !rank.isLost()
                    && !(isAlone
                        && !rank.isActive()
                        && (rank.finishedSteps().isEmpty() || checkpoints.isSettled())));
  }

  @Override
  public List<Integer> ranksOf(Task task) {
    int each = context.get(Options.FRAMEWORK).ranksPerWorker(context.get(Options.WORKER_GPUS));
    Integer place = places.get(task.name);
    return place == null
        ? List.of()
        : IntStream.range(place * each, (place + 1) * each).boxed().toList();
  }

  @Override
  public boolean onWorked(Task task) {
    coordinator.onWriterProgress();
    return true;
  }

  @Override
  public boolean isRecovering() {
    return hasRun && !(state instanceof RunningProgram || state instanceof CollectingOutput);
  }

  private ProgramState adopt(RankGroup earlier) {
    context.log("Taking over the program, with %s.", count(earlier.ranks().size(), "rank"));
    enter(earlier);
    boolean halted = group.any(rank -> rank.hasEnded(ProgramExit.Kind.HALTED));
    hasRun = true;
    if (group.any(rank -> rank.stage(RunStage.Terminating.class).isPresent())) {
      return terminate("the last master had begun to");
    }
    return halted && !group.hasSucceeded(context.get(Options.FRAMEWORK))
        ? stop(List.of(), "the last master had begun to stop it")
        : run();
  }

  /**
   * {@code restarts} is the number of restarts that the next run will be told have come before it.
   */
  private ProgramState waitForTasks(int restarts) {
    int workersBefore = group.workers().size();
    group = RankGroup.NONE;
    return new WaitingForTasks(
        context, registry, hasRun, context.now(), () -> restore(restarts, workersBefore));
  }

  private ProgramState restore(int restarts, int workersBefore) {
    CheckpointRef from = coordinator.completed.newest();
    List<RankAssignment> ranks = new ArrayList<>();
    for (Role role : List.of(Role.WORKER, Role.SERVER)) {
      List<Task> tasks = registry.running(role);
      for (int rank = 0; rank < tasks.size(); rank++) {
        ranks.add(checkpoints.newRun(tasks.get(rank), rank, restarts));
      }
    }
    group = new RankGroup(ranks, null);
    String workers = count(group.workers().size(), "worker");
    context.log(
        "Preparing a run on %s, from %s.", workers, from == null ? "the beginning" : from.path());
    if (hasRun && group.workers().size() != workersBefore) {
      String message = "The program goes on with %s, after %s.".formatted(workers, workersBefore);
      context.note(JobEvent.Type.RESCALE, message);
    }
    checkpoints.onNewGroup();
    return new RestoringCheckpoint(
        group, failures, () -> waitForTasks(restarts), () -> start(from));
  }

  private ProgramState start(@Nullable CheckpointRef from) {
    ClusterSpec cluster =
        new ClusterSpec(context.nextStamp(), group.peers(Role.WORKER), group.peers(Role.SERVER));
    context.log("Every rank is ready. Starting them as %s.", cluster);
    coordinator.completed.onRestored(from, hasRun);
    hasRun = true;
    context.recoveries().onProgramUp();
    enter(new RankGroup(group.ranks(), cluster));
    return run();
  }

  private ProgramState run() {
    SingleRankRestarter restarter = new SingleRankRestarter(context, group, checkpoints, failures);
    return new RunningProgram(
        context,
        registry,
        group,
        checkpoints,
        restarter,
        this::stop,
        this::terminate,
        this::collect);
  }

  private void enter(RankGroup started) {
    group = started;
    places =
        started.workers().stream()
            .collect(
                Collectors.toMap(
                    rank -> rank.task().name, RankAssignment::rank, (one, other) -> one));
  }

  private ProgramState terminate(String why) {
    context.log("Sending SIGTERM to the program, because %s.", why);
    return new TerminatingProgram(
        context.get(Options.FRAMEWORK),
        group,
        checkpoints,
        new TerminationGrace(context, checkpoints),
        context.now(),
        reason -> stop(List.of(), reason));
  }

  private ProgramState stop(List<RankAssignment> troubled, String why) {
    context.log("Stopping every rank, because %s.", why);
    int restarts = group.ranks().stream().mapToInt(RankAssignment::restarts).max().orElseThrow();
    boolean hung = troubled.stream().anyMatch(rank -> rank.hasEnded(ProgramExit.Kind.HUNG));
    return new StoppingProgram(
        group, troubled, hung, checkpoints, failures, () -> waitForTasks(restarts + 1));
  }

  private ProgramState collect() {
    context.log("The program has succeeded. Collecting its output.");
    return new CollectingOutput(
        context, group, checkpoints, output, () -> stop(List.of(), "a rank's output was lost"));
  }
}
