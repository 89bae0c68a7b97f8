package io.weft.am.coordinator.program;

import io.weft.core.control.RunStage;
import java.util.function.Supplier;

/** Every agent restores the checkpoint and reserves ports. No process starts before all have. */
record RestoringCheckpoint(
    RankGroup group,
    RankFailures failures,
    Supplier<ProgramState> giveUp,
    Supplier<ProgramState> start)
    implements ProgramState {
  @Override
  public ProgramState advance(boolean stopping) {
    if (group.any(rank -> rank.isLost() || rank.task().mustLeave() || failures.checkDamage(rank))
        || stopping) {
      return giveUp.get();
    }
    return group.any(rank -> rank.stage(RunStage.Ready.class).isEmpty()) ? this : start.get();
  }

  @Override
  public String activity() {
    return "preparing to start the program";
  }
}
