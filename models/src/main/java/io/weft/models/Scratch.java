package io.weft.models;

import java.util.Arrays;

/** A matrix that is used again for each batch, so that a batch allocates nothing. */
final class Scratch {
  private float[] numbers = new float[0];

  /** At least this many numbers, the first {@code rows * width} of them zero. */
  float[] zeros(int rows, int width) {
    int length = Math.multiplyExact(rows, width);
    if (numbers.length < length) {
      numbers = new float[length];
    } else {
      Arrays.fill(numbers, 0, length, 0);
    }
    return numbers;
  }

  /** What the last call of {@link #zeros} returned. */
  float[] last() {
    return numbers;
  }
}
