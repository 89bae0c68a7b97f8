package io.weft.data.schema;

import java.util.Arrays;
import java.util.Objects;

/** Sparse rows in compressed form (CSR), in arrays that grow and are reused. For one thread. */
public final class Rows {
  private double[] labels = new double[16];
  private long[] groups = new long[16];
  private float[] moreLabels = {};
  private int moreLabelsEach;
  private double[] numbers = {};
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
    return (float) labels[row];
  }

  /** The label before it is rounded to a float. */
  public double exactLabel(int row) {
    return labels[row];
  }

  /** The row's label of an index, of which 0 is {@link #label(int)}. */
  public float label(int row, int index) {
    return Objects.checkIndex(index, moreLabelsEach + 1) == 0
        ? label(row)
        : moreLabels[row * moreLabelsEach + index - 1];
  }

  public long group(int row) {
    return groups[row];
  }

  /** The number, in full, of an entry that {@link #addCell} added. */
  public double number(int entry) {
    return numbers[entry];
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

  /** Adds an entry of a table's column to the row that the next {@link #endRow} ends. */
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

  /** Adds an entry for a parsed cell, as {@link ColumnParser} describes it. */
  public void addCell(int column, long key, double number) {
    addEntry(column, key, (float) number);
    numbers()[entries - 1] = number;
  }

  /**
   * Adds so many entries to the row that the next {@link #endRow} ends, and returns the first. The
   * caller fills them in through the arrays, which are valid until more entries are added.
   */
  public int addEntries(int count) {
    int first = entries;
    entries = Math.addExact(first, count);
    if (entries > keys.length) {
      keys = Arrays.copyOf(keys, Math.max(entries, keys.length + (keys.length >> 1)));
      values = Arrays.copyOf(values, keys.length);
      columns = Arrays.copyOf(columns, keys.length);
    }
    return first;
  }

  /** Adds all entries of another object's row to the row that the next {@link #endRow} ends. */
  public void addEntriesOf(Rows source, int row) {
    int count = source.end(row) - source.start(row);
    int first = addEntries(count);
    System.arraycopy(source.columns, source.start(row), columns, first, count);
    System.arraycopy(source.keys, source.start(row), keys, first, count);
    System.arraycopy(source.values, source.start(row), values, first, count);
  }

  /** Every entry's key. */
  public long[] keys() {
    return keys;
  }

  public float[] values() {
    return values;
  }

  public int[] columns() {
    return columns;
  }

  public double[] numbers() {
    if (numbers.length < keys.length) {
      numbers = Arrays.copyOf(numbers, keys.length);
    }
    return numbers;
  }

  /** Sets the group of the row that was ended last. */
  public void setGroup(long group) {
    groups[size - 1] = group;
  }

  /** Sets one of the {@code count} further labels of the row that was ended last. */
  public void setMoreLabel(int index, int count, float label) {
    moreLabelsEach = count;
    if (moreLabels.length < size * count) {
      moreLabels = Arrays.copyOf(moreLabels, labels.length * count);
    }
    moreLabels[(size - 1) * count + index] = label;
  }

  /** Ends a row that is made from another: it gets that one's weight, group and further labels. */
  public void endRowLike(Rows source, int row, float label) {
    endRow(label, source.weight(row));
    setGroup(source.group(row));
    for (int index = 0; index < source.moreLabelsEach; index++) {
      setMoreLabel(index, source.moreLabelsEach, source.label(row, index + 1));
    }
  }

  /** Makes a row of the entries added since the row before. */
  public void endRow(double label, float weight) {
    if (size == labels.length) {
      labels = Arrays.copyOf(labels, Math.multiplyExact(size, 2));
      weights = Arrays.copyOf(weights, labels.length);
      groups = Arrays.copyOf(groups, labels.length);
      starts = Arrays.copyOf(starts, labels.length + 1);
    }
    labels[size] = label;
    groups[size] = 0;
    weights[size++] = weight;
    starts[size] = entries;
  }
}
