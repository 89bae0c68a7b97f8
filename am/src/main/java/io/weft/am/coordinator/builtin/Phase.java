package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;

/** One stretch of a training job's work. {@link TrainingJobDriver} lists the transitions. */
sealed interface Phase
    permits SurveyPhase, ProfilePhase, TrainingPhase, ValidationPhase, ExportPhase {
  /** Takes in what the tasks have reported, and returns the phase to be in: often this one. */
  Phase advance();

  /** What a running worker should do. */
  Assignment assignmentOf(Task worker);

  /** For the status. */
  String activity();
}
