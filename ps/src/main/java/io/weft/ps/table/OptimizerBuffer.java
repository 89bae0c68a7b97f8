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

  private final Optimizer optimizer;
  private final int states;
  private final int stride;

  /**
   * Has room for at least {@code longestRun} weights.
   *
   * @param stride in the table's array, the distance from a weight to its first state, and from
   *     that to its second
   */
  OptimizerBuffer(Optimizer optimizer, int stride, int longestRun) {
    this.optimizer = optimizer;
    this.states = optimizer.states();
    this.stride = stride;
    int capacity = Math.max(LEAST_CAPACITY, longestRun);
    weights = new float[capacity];
    firstState = new float[capacity];
    secondState = new float[capacity];
    gradient = new float[capacity];
    elapsed = new float[capacity];
    rates = new float[capacity];
  }

  int capacity() {
    return weights.length;
  }

  /** Copies in {@code count} weights of a table's array, and their state. */
  void load(float[] source, int at, int count, float updates, int to) {
    RowArrays.copy(source, at, weights, to, count);
    if (states > 0) {
      RowArrays.copy(source, at + stride, firstState, to, count);
    }
    if (states > 1) {
      RowArrays.copy(source, at + 2 * stride, secondState, to, count);
    }
    if (count == 1) {
      elapsed[to] = updates;
    } else {
      Arrays.fill(elapsed, to, to + count, updates);
    }
  }

  /** Updates the first {@code count} weights, by the gradient that starts at {@code from}. */
  void apply(float[] gradients, int from, int count) {
    System.arraycopy(gradients, from, gradient, 0, count);
    optimizer.apply(this, count);
  }

  /** The reverse of {@link #load}. */
  void store(int from, float[] target, int at, int count) {
    RowArrays.copy(weights, from, target, at, count);
    if (states > 0) {
      RowArrays.copy(firstState, from, target, at + stride, count);
    }
    if (states > 1) {
      RowArrays.copy(secondState, from, target, at + 2 * stride, count);
    }
  }
}
