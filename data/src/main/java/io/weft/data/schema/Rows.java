package io.weft.data.schema;

import java.util.Arrays;

/** Sparse rows in compressed form (CSR), in arrays that grow and are reused. For one thread. */
public final class Rows {
  private float[] labels = new float[16];
  private float[] weights = new float[16];
  private int[] starts = new int[17];
  private long[] keys = new long[64];
  private float[] values = new float[64];
  private int[] columns = new int[64];
  private int size;
  private int entries;

  /** The number of rows. */
  public int size() {
    return size;
  }

  /** The number of entries in all rows. */
  public int entries() {
    return entries;
  }

  public float label(int row) {
    return labels[row];
  }

  public float weight(int row) {
    return weights[row];
  }

  /** The row's first entry. */
  public int start(int row) {
    return starts[row];
  }

  /** One past the row's last entry. */
  public int end(int row) {
    return starts[row + 1];
  }

  public long key(int entry) {
    return keys[entry];
  }

  public float value(int entry) {
    return values[entry];
  }

  /** The entry's place among a table's features; 0 for LibSVM. */
  public int column(int entry) {
    return columns[entry];
  }

  /** Drops every row and keeps the memory. */
  public void clear() {
    size = 0;
    entries = 0;
  }

  /** Adds an entry to the row that the next {@link #endRow} ends. */
  public void addEntry(long key, float value) {
    addEntry(0, key, value);
  }

  /** Adds an entry for a cell of a table to the row that the next {@link #endRow} ends. */
  public void addEntry(int column, long key, float value) {
    if (entries == keys.length) {
      keys = Arrays.copyOf(keys, Math.multiplyExact(entries, 2));
      values = Arrays.copyOf(values, keys.length);
      columns = Arrays.copyOf(columns, keys.length);
    }
    columns[entries] = column;
    keys[entries] = key;
    values[entries++] = value;
  }

  /** Makes a row of the entries added since the row before. */
  public void endRow(float label, float weight) {
    if (size == labels.length) {
      labels = Arrays.copyOf(labels, Math.multiplyExact(size, 2));
      weights = Arrays.copyOf(weights, labels.length);
      starts = Arrays.copyOf(starts, labels.length + 1);
    }
    labels[size] = label;
    weights[size++] = weight;
    starts[size] = entries;
  }
}
