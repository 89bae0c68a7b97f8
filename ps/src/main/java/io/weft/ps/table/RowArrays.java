package io.weft.ps.table;

import java.util.Arrays;

/**
 * Moves rows of floats between arrays. Rows of one number have loops of their own, because setting
 * up an inner loop would cost several times its one iteration.
 */
public final class RowArrays {
  private RowArrays() {}

  /** Row {@code i} of {@code target} becomes row {@code slots[from + i]} of {@code source}. */
  public static void gather(
      float[] source, int[] slots, int from, int count, int width, float[] target) {
    for (int i = 0; i < count; i++) {
      copy(source, slots[from + i] * width, target, i * width, width);
    }
  }

  /** The reverse of {@link #gather}. */
  public static void scatter(
      float[] source, float[] target, int[] slots, int from, int count, int width) {
    for (int i = 0; i < count; i++) {
      copy(source, i * width, target, slots[from + i] * width, width);
    }
  }

  /** Adds row {@code i} of {@code more} to row {@code slots[i]} of {@code sum}. */
  public static void scatterAdd(float[] more, float[] sum, int[] slots, int count, int width) {
    if (width == 1) {
      for (int i = 0; i < count; i++) {
        sum[slots[i]] += more[i];
      }
      return;
    }
    for (int i = 0; i < count; i++) {
      add(more, i * width, sum, slots[i] * width, width);
    }
  }

  /** Adds the rows at {@code slots} to the same rows of {@code sum}, and leaves zeros behind. */
  public static void move(float[] more, float[] sum, int[] slots, int count, int width) {
    if (width == 1) {
      for (int i = 0; i < count; i++) {
        sum[slots[i]] += more[slots[i]];
        more[slots[i]] = 0;
      }
      return;
    }
    for (int i = 0; i < count; i++) {
      int at = slots[i] * width;
      add(more, at, sum, at, width);
      Arrays.fill(more, at, at + width, 0);
    }
  }

  /** Adds a range of one array to the same range of another, which the JIT can vectorize. */
  public static void add(float[] more, float[] sum, int from, int to) {
    for (int at = from; at < to; at++) {
      sum[at] += more[at];
    }
  }

  private static void add(float[] more, int from, float[] sum, int at, int count) {
    int j = 0;
    // A loop's set-up would take longer than a short row's additions.
    for (; count - j >= 8; j += 8) {
      addFour(more, from + j, sum, at + j);
      addFour(more, from + j + 4, sum, at + j + 4);
    }
    for (; j < count; j++) {
      sum[at + j] += more[from + j];
    }
  }

  private static void addFour(float[] more, int from, float[] sum, int at) {
    sum[at] += more[from];
    sum[at + 1] += more[from + 1];
    sum[at + 2] += more[from + 2];
    sum[at + 3] += more[from + 3];
  }

  static void copy(float[] source, int from, float[] target, int at, int count) {
    if (count == 1) {
      target[at] = source[from];
    } else {
      System.arraycopy(source, from, target, at, count);
    }
  }
}
