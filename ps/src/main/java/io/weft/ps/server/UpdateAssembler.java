package io.weft.ps.server;

import io.weft.core.task.ObjectPool;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.LaneTree;
import io.weft.ps.table.Parameters;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Holds the batches that a server has received, and says when some of them make an update. */
sealed interface UpdateAssembler
    permits UpdateAssembler.Async, UpdateAssembler.Sync, QuorumAssembler {
  /** The number of the lane's first batch that has not been received. */
  long expected(int lane);

  /** Takes the batch that is {@link #expected}. */
  void receive(BatchGradient batch);

  /**
   * Removes the members of the next update, which the caller must record in the {@link
   * LaneCursors}. Empty if no update is due, or if it would take some lane's cursor past its limit.
   */
  List<BatchGradient> poll(long[] limits);

  /**
   * Each batch is an update at once. Batches wait here only while a {@link CheckpointBarrier} holds
   * training up.
   */
  final class Async implements UpdateAssembler {
    private final long[] expected;
    private final ArrayDeque<BatchGradient> waiting = new ArrayDeque<>();

    Async(LaneCursors applied) {
      expected = new long[applied.lanes()];
      Arrays.setAll(expected, applied::cursor);
    }

    @Override
    public long expected(int lane) {
      return expected[lane];
    }

    @Override
    public void receive(BatchGradient batch) {
      expected[batch.lane()]++;
      waiting.add(batch);
    }

    @Override
    public List<BatchGradient> poll(long[] limits) {
      for (Iterator<BatchGradient> batches = waiting.iterator(); batches.hasNext(); ) {
        BatchGradient batch = batches.next();
        if (batch.batch() < limits[batch.lane()]) {
          batches.remove();
          return List.of(batch);
        }
      }
      return List.of();
    }
  }

  /** Step t is batch t of every lane, added in a fixed order. */
  final class Sync implements UpdateAssembler {
    private final LaneCursors applied;
    private final LaneTree step;

    Sync(LaneCursors applied, ObjectPool<Parameters> pool) {
      this.applied = applied;
      this.step = new LaneTree(applied.lanes(), pool);
    }

    /**
     * The number of the open step, even for a lane whose batch has arrived: a sum over a wider
     * subtree may yet come and replace that batch.
     */
    @Override
    public long expected(int lane) {
      return applied.cursor(lane);
    }

    @Override
    public void receive(BatchGradient batch) {
      step.add(batch);
    }

    @Override
    public List<BatchGradient> poll(long[] limits) {
      return step.hasEveryLane() && applied.cursor(0) < limits[0] ? step.drain() : List.of();
    }
  }
}
