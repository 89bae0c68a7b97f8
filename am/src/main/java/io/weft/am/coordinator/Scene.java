package io.weft.am.coordinator;

import io.weft.core.control.Duty;

/** One situation of a user's program. It sees only the moves that it may make. */
sealed interface Scene permits Gathering, Restoring, Performing, Halting, Delivering {
  /** Takes in what the agents have reported, and returns the scene to be in: often this one. */
  Scene advance();

  Duty dutyOf(Seat seat);

  /** For the status. */
  String activity();
}
