package io.weft.models.common;

/**
 * A matrix that is worked out row by row, so that its reader chooses where the rows go and on which
 * threads they are made. Several threads may ask for different rows at once.
 */
public interface MatrixRows {
  /** Adds a row to the numbers from {@code at} on. */
  void addRow(int row, float[] numbers, int at);

  /** Adds the first {@code rows} rows to a matrix of this width. */
  default void addTo(float[] matrix, int rows, int width) {
    for (int row = 0; row < rows; row++) {
      addRow(row, matrix, row * width);
    }
  }
}
