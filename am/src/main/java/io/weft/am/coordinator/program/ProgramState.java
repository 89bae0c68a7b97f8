package io.weft.am.coordinator.program;

import io.weft.core.control.Assignment;
import io.weft.core.control.Assignment.Program.ProgramCommand;
import java.util.Optional;

/** One state of a user's program. {@link ProgramJobDriver} lists the transitions. */
sealed interface ProgramState
    permits TakingOver,
        WaitingForTasks,
        RestoringCheckpoint,
        RunningProgram,
        TerminatingProgram,
        StoppingProgram,
        CollectingOutput {
  /** Takes in what the agents have reported, and returns the state to be in: often this one. */
  ProgramState advance(boolean stopping);

  /** What is wanted of a rank's processes. */
  default ProgramCommand commandOf(RankAssignment rank) {
    return ProgramCommand.GO;
  }

  /** Where the rank is to copy the program's output, if it is to do so now. */
  default Optional<Assignment.Transfer> outputTransferOf(RankAssignment rank) {
    return Optional.empty();
  }

  /** For the status. */
  String activity();
}
