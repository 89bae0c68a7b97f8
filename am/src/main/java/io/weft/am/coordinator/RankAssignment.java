package io.weft.am.coordinator;

import io.weft.core.control.ProgramExit;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.control.TaskState;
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

  /** Idle until the agent has heard of this run. */
  TaskState.Program state() {
    TaskState.Program state = task.programState();
    return !isLost() && state != null && run.equals(state.run()) ? state : TaskState.Program.IDLE;
  }

  boolean isWorker() {
    return task.role == Role.WORKER;
  }

  /** Empty while it runs. */
  Optional<ProgramExit> ending() {
    return Optional.ofNullable(state().exit());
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
