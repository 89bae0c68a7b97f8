package io.weft.am.coordinator.program;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.control.Assignment.Program.ProgramCommand;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.Role;
import io.weft.core.framework.Framework;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The program runs, and the steps that it saves are committed. */
final class RunningProgram implements ProgramState {
  /**
   * When the only failures so far are lost connections to a peer, how long the master waits for the
   * peer's own failure, which is the real cause.
   */
  private static final Duration CAUSE_WAIT = Duration.ofSeconds(3);

  /**
   * In a framework where the first worker's success is the program's, how long the other workers
   * then get to end by themselves.
   */
  private static final Duration OTHERS_WAIT = Duration.ofSeconds(10);

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final RankGroup group;
  private final ProgramCheckpoints checkpoints;
  private final SingleRankRestarter restarter;

  /** Takes the ranks that have failed or are lost, and the reason in words. */
  private final BiFunction<List<RankAssignment>, String, ProgramState> stop;

  /** Takes the reason in words. */
  private final Function<String, ProgramState> terminate;

  private final TerminationGrace grace;
  private final Supplier<ProgramState> collectOutput;
  private @Nullable Long troubledAt;
  private @Nullable Long succeededAt;
  private boolean isAnyWorkerDone;

  /** The last time at which the group could not have grown. */
  private long lastUnableToGrowAt;

  RunningProgram(
      CoordinatorContext context,
      TaskRegistry registry,
      RankGroup group,
      ProgramCheckpoints checkpoints,
      SingleRankRestarter restarter,
      BiFunction<List<RankAssignment>, String, ProgramState> stop,
      Function<String, ProgramState> terminate,
      Supplier<ProgramState> collectOutput) {
    this.terminate = terminate;
    grace = new TerminationGrace(context, checkpoints);
    this.context = context;
    this.registry = registry;
    this.group = group;
    this.checkpoints = checkpoints;
    this.restarter = restarter;
    this.stop = stop;
    this.collectOutput = collectOutput;
    lastUnableToGrowAt = context.now();
  }

  @Override
  public ProgramState advance(boolean stopping) {
    Framework framework = context.get(Options.FRAMEWORK);
    checkpoints.reconcile(group, false);
    isAnyWorkerDone = !group.done().isEmpty();
    if (group.hasSucceeded(framework)) {
      succeededAt = succeededAt == null ? context.now() : succeededAt;
      // In a program with servers the other workers never end by themselves, so do not wait.
      boolean othersMayEnd =
          group.any(RankAssignment::isActive) && !group.any(rank -> !rank.isWorker());
      return othersMayEnd && !context.hasPassed(OTHERS_WAIT, succeededAt)
          ? this
          : collectOutput.get();
    }
    List<RankAssignment> troubled = restarter.reconcile();
    if (!troubled.isEmpty()) {
      troubledAt = troubledAt == null ? context.now() : troubledAt;
      boolean causeUnknown =
          troubled.stream().allMatch(rank -> rank.hasEnded(ProgramExit.Kind.PEER_LOST))
              && group.any(rank -> rank.exit().isEmpty());
      return causeUnknown && !context.hasPassed(CAUSE_WAIT, troubledAt)
          ? this
          : stop.apply(troubled, troubled.get(0).task().name + " has failed or is lost");
    }
    if (stopping) {
      return terminate.apply("the job is stopping");
    }
    if (framework.isCollective() && group.any(rank -> rank.task().mustLeave())) {
      if (group.any(rank -> rank.task().preemption().isPresent())) {
        context.recoveries().onProgramDown();
      }
      return terminate.apply("a task must give its container up");
    }
    return framework.isCollective() && isTimeToGrow()
        ? terminate.apply("more workers can join")
        : this;
  }

  @Override
  public ProgramCommand commandOf(RankAssignment rank) {
    if (rank.task().mustLeave()) {
      // This is a plain program, whose other ranks run on.
      return grace.isOverForPreemption(rank) ? ProgramCommand.HALT : ProgramCommand.TERMINATE;
    }
    return rank.isWorker() && isAnyWorkerDone ? ProgramCommand.FINISH : ProgramCommand.GO;
  }

  @Override
  public String activity() {
    return "running the program";
  }

  /**
   * Whether to restart the program to take in more workers. That is done just after a checkpoint,
   * when a restart loses the least work.
   */
  private boolean isTimeToGrow() {
    boolean mayGrow =
        !group.any(rank -> !rank.isActive())
            && registry.running(Role.WORKER).stream().filter(task -> !task.mustLeave()).count()
                > group.workers().size();
    lastUnableToGrowAt = mayGrow ? lastUnableToGrowAt : context.now();
    return mayGrow && checkpoints.hasSavedSince(lastUnableToGrowAt + 1);
  }
}
