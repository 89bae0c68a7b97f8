package io.weft.ps;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Each batch is an update at once. Batches wait here only while a checkpoint is being cut. */
final class AsyncStepper implements Stepper {
  private final long[] expected;
  private final ArrayDeque<Contribution> waiting = new ArrayDeque<>();

  AsyncStepper(LaneCursors applied) {
    expected = new long[applied.lanes()];
    Arrays.setAll(expected, applied::cursor);
  }

  @Override
  public long expected(int lane) {
    return expected[lane];
  }

  @Override
  public void receive(Contribution batch) {
    expected[batch.lane()]++;
    waiting.add(batch);
  }

  @Override
  public List<Contribution> poll(long[] limits) {
    for (Iterator<Contribution> batches = waiting.iterator(); batches.hasNext(); ) {
      Contribution batch = batches.next();
      if (batch.batch() < limits[batch.lane()]) {
        batches.remove();
        return List.of(batch);
      }
    }
    return List.of();
  }
}
