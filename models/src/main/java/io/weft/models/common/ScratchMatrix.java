package io.weft.models.common;

import java.util.Arrays;

/** A matrix that is used again for each batch, so that a batch allocates nothing. */
public final class ScratchMatrix {
  private float[] numbers = new float[0];

  /** At least this many numbers, the first {@code rows * width} of them zero. */
  public float[] zeros(int rows, int width) {
    int length = Math.multiplyExact(rows, width);
    if (numbers.length < length) {
      numbers = new float[length];
    } else {
      Arrays.fill(numbers, 0, length, 0);
    }
    return numbers;
  }

  /** What the last call of {@link #zeros} returned. */
  public float[] last() {
    return numbers;
  }
}
