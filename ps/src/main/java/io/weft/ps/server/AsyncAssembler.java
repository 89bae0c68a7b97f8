package io.weft.ps.server;

import io.weft.ps.protocol.BatchGradient;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Each batch is an update at once. Batches wait here only while a checkpoint is being cut. */
final class AsyncAssembler implements UpdateAssembler {
  private final long[] expected;
  private final ArrayDeque<BatchGradient> waiting = new ArrayDeque<>();

  AsyncAssembler(LaneCursors applied) {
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
