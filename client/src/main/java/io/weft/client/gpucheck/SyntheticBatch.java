package io.weft.client.gpucheck;

import io.weft.api.Batch;
import java.util.Arrays;
import java.util.Random;

/** Seeded rows with one entry in each of their columns, on which a GPU is compared with the CPU. */
public record SyntheticBatch(int rows, int columns, int slots, int[] places, float[] values)
    implements Batch {
  /** Each column has {@code choices} features, so with 1 the batch is dense. */
  public static SyntheticBatch of(int rows, int columns, int choices, Random random) {
    int[] places = new int[rows * columns];
    Arrays.setAll(places, entry -> entry % columns * choices + random.nextInt(choices));
    return new SyntheticBatch(
        rows, columns, columns * choices, places, multiples(places.length, 1, 0.5f, random));
  }

  /** Spread evenly between {@code -range} and {@code range}. */
  public static float[] numbers(int count, float range, Random random) {
    float[] numbers = new float[count];
    for (int i = 0; i < count; i++) {
      numbers[i] = range * random.nextFloat(-1, 1);
    }
    return numbers;
  }

  /**
   * Like {@link #numbers}, but rounded to multiples of {@code unit}, a power of two. The hidden
   * layers' sums of such numbers are exact, so rounding cannot make a ReLU active on the GPU and
   * inactive on the CPU.
   */
  static float[] multiples(int count, float range, float unit, Random random) {
    float[] numbers = numbers(count, range, random);
    for (int i = 0; i < count; i++) {
      numbers[i] = Math.round(numbers[i] / unit) * unit;
    }
    return numbers;
  }

  @Override
  public float label(int row) {
    return row % 2;
  }

  @Override
  public float weight(int row) {
    return 1;
  }

  @Override
  public int start(int row) {
    return row * columns;
  }

  @Override
  public int end(int row) {
    return start(row + 1);
  }

  @Override
  public int slot(int entry) {
    return places[entry];
  }

  @Override
  public float value(int entry) {
    return values[entry];
  }

  @Override
  public int column(int entry) {
    return entry % columns;
  }

  @Override
  public long key(int slot) {
    return slot;
  }
}
