package io.weft.ps.server;

import io.weft.ps.protocol.BatchGradient;
import java.util.List;

/** Holds the batches that a server has received, and says when some of them make an update. */
sealed interface UpdateAssembler permits AsyncAssembler, SyncAssembler, QuorumAssembler {
  /** The number of the lane's first batch that has not been received. */
  long expected(int lane);

  /** Takes the batch that is {@link #expected}. */
  void receive(BatchGradient batch);

  /**
   * Removes the members of the next update, which the caller must record in the {@link
   * LaneCursors}. Empty if no update is due, or if it would take some lane's cursor past its limit.
   */
  List<BatchGradient> poll(long[] limits);
}
