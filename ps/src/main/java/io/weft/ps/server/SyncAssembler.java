package io.weft.ps.server;

import io.weft.core.task.ObjectPool;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.LaneTree;
import io.weft.ps.table.Parameters;
import java.util.List;

/** Step t is batch t of every lane, added in a fixed order. */
final class SyncAssembler implements UpdateAssembler {
  private final LaneCursors applied;
  private final LaneTree step;

  SyncAssembler(LaneCursors applied, ObjectPool<Parameters> pool) {
    this.applied = applied;
    this.step = new LaneTree(applied.lanes(), pool);
  }

  /** The open step, even for a lane that is in it: a wider subtree may yet come and replace it. */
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
