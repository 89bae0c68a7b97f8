package io.weft.api;

/** Weights or gradients for one batch, valid only during the call that they are passed to. */
public interface Values {
  /**
   * One table's numbers. For a sparse table, column {@code j} of the feature in {@code slot} is at
   * {@code slot * width + j}; a dense table is there whole. The array may be longer than needed.
   * Weights must not be written to.
   *
   * @throws IllegalArgumentException if the trainer declared no such table
   */
  float[] of(Table table);
}
