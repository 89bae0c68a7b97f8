package io.weft.ps;

import io.weft.ps.table.Parameters;
import java.util.List;

/** Step t is batch t of every lane, added in a fixed order. */
final class SyncStepper implements Stepper {
  private final Ledger ledger;
  private final LaneTree step;

  SyncStepper(Ledger ledger, Pool<Parameters> pool) {
    this.ledger = ledger;
    this.step = new LaneTree(ledger.lanes(), pool);
  }

  /** The open step, even for a lane that is in it: a wider subtree may yet come and replace it. */
  @Override
  public long expected(int lane) {
    return ledger.cursor(lane);
  }

  @Override
  public void receive(Contribution batch) {
    step.add(batch);
  }

  @Override
  public List<Contribution> poll(long[] limits) {
    return step.hasEveryLane() && ledger.cursor(0) < limits[0] ? step.drain() : List.of();
  }
}
