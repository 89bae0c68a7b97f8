package io.weft.am.coordinator.program;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Failure;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One rank of a user's program, and the task that has it. */
sealed interface RankAssignment {
  Task task();

  /** Its place among the ranks of its role. */
  int rank();

  /** How many runs of this rank came before. */
  default int restarts() {
    return 0;
  }

  /** Whether its container or its agent has been given up, or its failure has been counted. */
  default boolean isLost() {
    return true;
  }

  /** Empty until the agent has heard of this run, and once the rank is lost. */
  default Optional<TaskState.Program> report() {
    return Optional.empty();
  }

  /**
   * One start of the program in one container.
   *
   * @param from what it restores; null for nothing, or if an earlier master started it
   */
  record Run(Task task, long incarnation, RunSpec spec, @Nullable CheckpointRef from)
      implements RankAssignment {

    @Override
    public int rank() {
      return spec.rank();
    }

    @Override
    public int restarts() {
      return spec.restarts();
    }

    @Override
    public boolean isLost() {
      return !task.isRunning(incarnation);
    }

    @Override
    public Optional<TaskState.Program> report() {
      return task.state(TaskState.Program.class).filter(it -> !isLost() && spec.equals(it.run()));
    }
  }

  /** A rank that an earlier master started, and that no agent claims. It counts as lost. */
  record Unclaimed(Task task, int rank) implements RankAssignment {}

  default boolean isWorker() {
    return task().role == Role.WORKER;
  }

  /** The stage that the agent reports, if it is of the given type. */
  default <T extends RunStage> Optional<T> stage(Class<T> type) {
    return report().map(TaskState.Program::stage).filter(type::isInstance).map(type::cast);
  }

  default Optional<ProgramExit> exit() {
    return stage(RunStage.Ended.class).map(RunStage.Ended::exit);
  }

  default Optional<Failure> failure() {
    return exit().map(ProgramExit::failure);
  }

  /** Whether it has neither ended nor been lost. */
  default boolean isActive() {
    return !isLost() && exit().isEmpty();
  }

  default boolean hasEnded(ProgramExit.Kind kind) {
    return exit().filter(exit -> exit.kind() == kind).isPresent();
  }

  /** The steps that it has saved on its own disk, and not yet seen committed, in rising order. */
  default List<Long> finishedSteps() {
    return report().map(TaskState.Program::steps).orElse(List.of());
  }

  /** The outcomes of the transfer with this id, one from each of the ranks that has ended it. */
  static List<TaskState.Transferred> transferred(List<RankAssignment> ranks, long id) {
    return ranks.stream()
        .flatMap(rank -> rank.report().map(TaskState.Program::transferred).stream())
        .filter(outcome -> outcome.id() == id)
        .toList();
  }

  /**
   * What the first worker has sent of {@code --checkpoint-folder} in this transfer, which the
   * others add to. Empty until it has.
   */
  default Optional<List<String>> folderFiles(long id) {
    return transferred(List.of(this), id).stream()
        .filter(sent -> sent.error() == null)
        .findAny()
        .map(TaskState.Transferred::folderFiles);
  }

  static Optional<String> firstError(List<TaskState.Transferred> outcomes) {
    return outcomes.stream().map(TaskState.Transferred::error).filter(Objects::nonNull).findFirst();
  }
}
