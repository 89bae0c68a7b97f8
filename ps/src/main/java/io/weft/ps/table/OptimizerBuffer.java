package io.weft.ps.table;

import java.util.Arrays;

/**
 * Some of a table's weights, gathered for an {@link Optimizer}. Here a weight, its state and its
 * gradient have the same index in separate arrays. Only over such arrays does the JIT use vector
 * instructions. For one thread.
 */
final class OptimizerBuffer {
  private static final int LEAST_CAPACITY = 1024;

  final float[] weights;
  final float[] firstState;
  final float[] secondState;
  final float[] gradient;

  /**
   * For each weight, how many updates of the model have passed since it was last updated, counting
   * this one.
   */
  final float[] elapsed;

  /** For the optimizer's own use. */
  final float[] rates;

  /** Has room for at least {@code longestRun} weights. */
  OptimizerBuffer(int longestRun) {
    int capacity = Math.max(LEAST_CAPACITY, longestRun);
    weights = new float[capacity];
    firstState = new float[capacity];
    secondState = new float[capacity];
    gradient = new float[capacity];
    elapsed = new float[capacity];
    rates = new float[capacity];
    Arrays.fill(elapsed, 1);
  }

  int capacity() {
    return weights.length;
  }

  /** The weights, or for 1 and 2 the optimizer's states: the order in which tables hold them. */
  float[] part(int number) {
    return number == 0 ? weights : number == 1 ? firstState : secondState;
  }
}
