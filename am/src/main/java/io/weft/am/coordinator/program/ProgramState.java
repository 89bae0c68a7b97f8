package io.weft.am.coordinator.program;

import io.weft.core.control.Assignment;

/** One situation of a user's program. It sees only the moves that it may make. */
sealed interface ProgramState
    permits WaitingForTasks,
        RestoringCheckpoint,
        RunningProgram,
        StoppingProgram,
        CollectingOutput {
  /** Takes in what the agents have reported, and returns the scene to be in: often this one. */
  ProgramState advance();

  Assignment dutyOf(RankAssignment assigned);

  /** For the status. */
  String activity();
}
