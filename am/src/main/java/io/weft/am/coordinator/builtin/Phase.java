package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import java.util.Optional;
import java.util.function.Supplier;

/** One stretch of a training job's work. {@link TrainingJobDriver} lists the transitions. */
sealed interface Phase permits Phase.Pass, TrainingPhase, ExportPhase {
  /** Takes in what the tasks have reported, and returns the phase to be in: often this one. */
  Phase advance();

  /** What a running worker should do. */
  Assignment assignmentOf(Task worker);

  /** For the status. */
  String activity();

  /**
   * A survey, a profile or a validation.
   *
   * @param interruption gives the phase to go to, if the pass cannot go on
   * @param next gives the phase that follows it
   */
  record Pass(
      String activity,
      LanePass<?, ?> pass,
      Supplier<Optional<Phase>> interruption,
      Supplier<Phase> next)
      implements Phase {
    @Override
    public Phase advance() {
      return interruption.get().orElseGet(() -> pass.collect() ? next.get() : this);
    }

    @Override
    public Assignment assignmentOf(Task worker) {
      return pass.assignmentOf(worker);
    }
  }
}
