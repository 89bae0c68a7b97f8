package io.weft.engine.input;

import io.weft.api.Batch;
import io.weft.data.schema.Rows;
import java.util.Arrays;

/**
 * Rows in which every field of a table has a number, as one matrix. A field's slot and key are its
 * number. Immutable.
 */
public final class DenseBatch implements Batch {
  /** The heap that a row's label, weight and group take. */
  private static final int ROW_BYTES = 32;

  /** The rows without their entries. */
  private final Rows heads = new Rows();

  private final float[] matrix;
  private final int[] columns;

  /**
   * Copies rows that are {@linkplain Encoder.Style#IMPUTED imputed}, of which there must be some.
   */
  public DenseBatch(Rows rows) {
    matrix = Arrays.copyOf(rows.values(), rows.entries());
    columns = Arrays.copyOf(rows.columns(), rows.end(0));
    for (int row = 0; row < rows.size(); row++) {
      heads.endRowLike(rows, row, rows.label(row));
    }
  }

  /** About the heap that so many rows of so many fields take. */
  public static long bytes(long rows, long fields) {
    return rows * (ROW_BYTES + fields * Float.BYTES);
  }

  @Override
  public int rows() {
    return heads.size();
  }

  @Override
  public float label(int row) {
    return heads.label(row);
  }

  @Override
  public float label(int row, int index) {
    return heads.label(row, index);
  }

  @Override
  public float weight(int row) {
    return heads.weight(row);
  }

  @Override
  public long group(int row) {
    return heads.group(row);
  }

  @Override
  public int start(int row) {
    return row * columns.length;
  }

  @Override
  public int end(int row) {
    return start(row + 1);
  }

  @Override
  public int slot(int entry) {
    return entry % columns.length;
  }

  @Override
  public float value(int entry) {
    return matrix[entry];
  }

  @Override
  public int column(int entry) {
    return columns[slot(entry)];
  }

  @Override
  public int slots() {
    return columns.length;
  }

  @Override
  public long key(int slot) {
    return slot;
  }

  @Override
  public float[] numbers() {
    return matrix;
  }
}
