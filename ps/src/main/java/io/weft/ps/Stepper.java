package io.weft.ps;

import java.util.List;

/** Holds the batches that a server has received, and says when some of them make an update. */
sealed interface Stepper permits AsyncStepper, SyncStepper, QuorumStepper {
  /** The number of the lane's first batch that has not been received. */
  long expected(int lane);

  /** Takes the batch that is {@link #expected}. */
  void receive(Contribution batch);

  /**
   * Removes the members of the next update, which the caller must enter in the ledger. Empty if no
   * update is due, or if it would take some lane's cursor past its limit.
   */
  List<Contribution> poll(long[] limits);
}
