package io.weft.am.coordinator;

import io.weft.core.control.Duty;

/** One stretch of a job's work. It sees only the moves that it may make. */
sealed interface Phase permits Surveying, Training, Validating, Exporting, Succeeded {
  /** Takes in what the tasks have reported, and returns the phase to be in: often this one. */
  Phase advance();

  /** What a running worker should do. */
  Duty dutyOf(Task worker);

  /** For the status. */
  String activity();
}
