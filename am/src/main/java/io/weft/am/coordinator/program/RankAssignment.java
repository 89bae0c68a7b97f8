package io.weft.am.coordinator.program;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One rank of a user's program, and the task that plays it in one run.
 *
 * @param from what the run restores
 */
record RankAssignment(Task task, long incarnation, RunSpec run, @Nullable CheckpointRef from) {
  /** Whether its container or its agent has been given up, or its failure has been counted. */
  boolean isLost() {
    return task.incarnation() != incarnation;
  }

  /** Restoring until the agent has heard of this run. */
  TaskState.Program state() {
    TaskState.Program state = task.programState();
    return !isLost() && state != null && run.equals(state.run())
        ? state
        : new TaskState.Program(run, new RunStage.Restoring(), List.of(), null);
  }

  /** Empty unless it is ready to start. */
  List<Integer> ports() {
    return state().stage() instanceof RunStage.Ready ready ? ready.ports() : List.of();
  }

  boolean isWorker() {
    return task.role == Role.WORKER;
  }

  /** Empty while it runs. */
  Optional<ProgramExit> ending() {
    return state().stage() instanceof RunStage.Ended ended
        ? Optional.of(ended.exit())
        : Optional.empty();
  }

  boolean hasEnded(ProgramExit.Kind kind) {
    return ending().filter(exit -> exit.kind() == kind).isPresent();
  }

  boolean hasFailed() {
    return ending().map(ProgramExit::failure).isPresent();
  }

  Optional<TaskState.Transferred> transferred(long id) {
    return Optional.ofNullable(state().transferred()).filter(done -> done.id() == id);
  }
}
