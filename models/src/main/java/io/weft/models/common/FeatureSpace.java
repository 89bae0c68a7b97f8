package io.weft.models.common;

import io.weft.api.Batch;

/**
 * The features {@code 0} to {@code size - 1}, in which a row of a batch is a point. The row's
 * entries must be in order of key.
 */
public record FeatureSpace(int size) {
  /** Whether a key is one of the features. In prediction a LibSVM index may lie beyond them. */
  public boolean has(long key) {
    return key >= 0 && key < size;
  }

  /**
   * Writes a row, less the point at the start of {@code origin}, to the point that starts at {@code
   * at}.
   */
  public void copy(Batch batch, int row, double[] origin, double[] points, int at) {
    if (isFull(batch, row)) {
      int first = batch.start(row);
      for (int j = 0; j < size; j++) {
        points[at + j] = batch.value(first + j) - origin[j];
      }
    } else {
      for (int j = 0; j < size; j++) {
        points[at + j] = -origin[j];
      }
      add(batch, row, 1, points, at);
    }
  }

  /** Adds a multiple of a row to the point that starts at {@code at}. */
  public void add(Batch batch, int row, double scale, double[] points, int at) {
    if (isFull(batch, row)) {
      int first = batch.start(row);
      for (int j = 0; j < size; j++) {
        points[at + j] += scale * batch.value(first + j);
      }
      return;
    }
    for (int entry = batch.start(row); entry < batch.end(row); entry++) {
      long key = batch.key(batch.slot(entry));
      if (has(key)) {
        points[at + (int) key] += scale * batch.value(entry);
      }
    }
  }

  /**
   * The sum of squares of a row's entries outside these features. It adds to the row's squared
   * distance from any point of the space, which is 0 there.
   */
  public double distanceOutside(Batch batch, int row) {
    double sum = 0;
    for (int entry = batch.end(row) - 1;
        entry >= batch.start(row) && !has(batch.key(batch.slot(entry)));
        entry--) {
      sum += (double) batch.value(entry) * batch.value(entry);
    }
    return sum;
  }

  /** The squared distance between the points that start at {@code atA} and {@code atB}. */
  public double distance(double[] a, int atA, double[] b, int atB) {
    // Two sums, so that an addition need not wait for the one before.
    double even = size % 2 == 0 ? 0 : square(a[atA + size - 1] - b[atB + size - 1]);
    double odd = 0;
    for (int j = 0; j < size / 2; j++) {
      even += square(a[atA + 2 * j] - b[atB + 2 * j]);
      odd += square(a[atA + 2 * j + 1] - b[atB + 2 * j + 1]);
    }
    return even + odd;
  }

  private static double square(double number) {
    return number * number;
  }

  /** Whether the row has exactly these features, so that its entries need not be looked up. */
  private boolean isFull(Batch batch, int row) {
    return batch.end(row) - batch.start(row) == size
        && batch.key(batch.slot(batch.end(row) - 1)) == size - 1;
  }
}
