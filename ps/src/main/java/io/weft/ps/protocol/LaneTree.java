package io.weft.ps.protocol;

import io.weft.core.task.ObjectPool;
import io.weft.ps.table.Parameters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Adds up one sync step's gradients along a fixed binary tree over the lanes. Only siblings are
 * ever added, so the sum is the same, bit for bit, in whatever order the lanes come and whichever
 * subtrees a worker has added beforehand.
 */
public final class LaneTree {
  private final int lanes;
  private final ObjectPool<Parameters> pool;

  /** The largest complete subtrees, by first lane. */
  private final TreeMap<Integer, BatchGradient> subtrees = new TreeMap<>();

  public LaneTree(int lanes, ObjectPool<Parameters> pool) {
    this.lanes = lanes;
    this.pool = pool;
  }

  /**
   * Adds a gradient. A lane that is already in the tree, as after it has moved to another worker,
   * counts only once.
   */
  public void add(BatchGradient added) {
    int end = added.lane() + added.span();
    Map.Entry<Integer, BatchGradient> before = subtrees.floorEntry(added.lane());
    if (before != null && before.getKey() + before.getValue().span() >= end) {
      pool.give(added.gradient());
      return;
    }
    Map<Integer, BatchGradient> within = subtrees.subMap(added.lane(), end);
    within.values().forEach(part -> pool.give(part.gradient()));
    within.clear();

    BatchGradient node = added;
    while (node.span() < lanes) {
      int siblingLane = node.lane() ^ node.span();
      BatchGradient sibling = subtrees.get(siblingLane);
      if (siblingLane >= lanes) {
        node = parent(node, 0, 0);
      } else if (sibling != null && sibling.span() == node.span()) {
        subtrees.remove(siblingLane);
        node = siblingLane < node.lane() ? join(sibling, node) : join(node, sibling);
      } else {
        break;
      }
    }
    subtrees.put(node.lane(), node);
  }

  public boolean hasEveryLane() {
    BatchGradient first = subtrees.get(0);
    return first != null && first.span() >= lanes;
  }

  /** Removes and returns the sums, in lane order. */
  public List<BatchGradient> drain() {
    List<BatchGradient> sums = new ArrayList<>(subtrees.values());
    subtrees.clear();
    return sums;
  }

  private BatchGradient join(BatchGradient left, BatchGradient right) {
    left.gradient().add(right.gradient());
    pool.give(right.gradient());
    return parent(left, right.rows(), right.loss());
  }

  private static BatchGradient parent(BatchGradient left, long rows, double loss) {
    return new BatchGradient(
        left.lane(),
        left.span() * 2,
        left.batch(),
        left.rows() + rows,
        left.loss() + loss,
        left.gradient());
  }
}
