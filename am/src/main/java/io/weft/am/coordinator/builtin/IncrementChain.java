package io.weft.am.coordinator.builtin;

import io.weft.core.control.TaskState;
import io.weft.core.control.TaskState.CutState;
import java.util.List;

/**
 * A whole checkpoint and the increments on top of it. A restore reads them all, so a chain is ended
 * once it is long, or its increments are as large as the model.
 *
 * @param cut the id of the try that made the chain's newest checkpoint
 * @param path of that checkpoint
 * @param bytes of the increments together
 */
record IncrementChain(long cut, String path, int increments, long bytes) {
  private static final int MOST_INCREMENTS = 10;

  /** Whether the servers' next snapshots should be an increment on this chain. */
  boolean accepts(List<CutState.Held> servers) {
    long changed = 0;
    long whole = 0;
    for (CutState.Held server : servers) {
      TaskState.Changes changes = server.changes();
      // A server tracks changes only since its last snapshot. If that one was never committed, an
      // increment would miss the changes before it.
      if (changes == null || changes.since() != cut) {
        return false;
      }
      changed += changes.bytes();
      whole += changes.wholeBytes();
    }
    return increments < MOST_INCREMENTS && 2 * changed <= whole && bytes + changed <= whole;
  }

  IncrementChain with(long nextCut, String nextPath, long moreBytes) {
    return new IncrementChain(nextCut, nextPath, increments + 1, bytes + moreBytes);
  }
}
