package io.weft.ps.table;

import java.util.Arrays;

/**
 * Gathers ranges of a table's weights for an {@link Optimizer}, and copies the results back. Here a
 * weight, its state and its gradient have the same index in separate arrays. Only over such arrays
 * does the JIT use vector instructions. For one thread.
 */
final class OptimizerBuffer {
  private static final int SIZE = 1024;

  final float[] weights = new float[SIZE];
  final float[] firstState = new float[SIZE];
  final float[] secondState = new float[SIZE];
  final float[] gradient = new float[SIZE];

  /**
   * For each weight, how many updates of the model have passed since it was last updated, counting
   * this one.
   */
  final float[] elapsed = new float[SIZE];

  /** For the optimizer's own use. */
  final float[] rates = new float[SIZE];

  private final Optimizer optimizer;
  private final int states;

  /**
   * In the table's array, the distance from a weight to its first state, and from that to its
   * second.
   */
  private final int stride;

  private final float[][] sources = new float[SIZE][];
  private final int[] offsets = new int[SIZE];
  private final int[] counts = new int[SIZE];
  private int runs;
  private int size;

  OptimizerBuffer(Optimizer optimizer, int stride) {
    this.optimizer = optimizer;
    this.states = optimizer.states();
    this.stride = stride;
  }

  /** Updates {@code count} weights of a table's array, at the next {@link #flush} or sooner. */
  void update(float[] source, int at, int count, float[] gradients, int from, float updates) {
    if (optimizer.onlyAdds()) {
      Parameters.addTo(source, at, gradients, from, count);
      return;
    }
    for (int done = 0; done < count; ) {
      int taken = Math.min(count - done, SIZE - size);
      take(source, at + done, taken, gradients, from + done, updates);
      done += taken;
      if (size == SIZE) {
        flush();
      }
    }
  }

  void flush() {
    optimizer.apply(this, size);
    int from = 0;
    for (int run = 0; run < runs; from += counts[run++]) {
      copy(weights, from, sources[run], offsets[run], counts[run]);
      if (states > 0) {
        copy(firstState, from, sources[run], offsets[run] + stride, counts[run]);
      }
      if (states > 1) {
        copy(secondState, from, sources[run], offsets[run] + 2 * stride, counts[run]);
      }
    }
    runs = 0;
    size = 0;
  }

  private void take(float[] source, int at, int count, float[] gradients, int from, float updates) {
    copy(source, at, weights, size, count);
    if (states > 0) {
      copy(source, at + stride, firstState, size, count);
    }
    if (states > 1) {
      copy(source, at + 2 * stride, secondState, size, count);
    }
    copy(gradients, from, gradient, size, count);
    if (count == 1) {
      elapsed[size] = updates;
    } else {
      Arrays.fill(elapsed, size, size + count, updates);
    }
    sources[runs] = source;
    offsets[runs] = at;
    counts[runs++] = count;
    size += count;
  }

  /**
   * Like {@code System.arraycopy}, but quicker for a single number, where that call costs several
   * times the copy.
   */
  static void copy(float[] source, int from, float[] target, int at, int count) {
    if (count == 1) {
      target[at] = source[from];
    } else {
      System.arraycopy(source, from, target, at, count);
    }
  }
}
