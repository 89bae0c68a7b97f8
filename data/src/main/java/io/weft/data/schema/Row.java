package io.weft.data.schema;

import java.util.Arrays;

/** One parsed row, in arrays that grow and are reused. For one thread. */
public final class Row {
  /** A number, or a class's id in {@link Labels}. */
  public double label;

  /** The labels after the first. */
  public float[] moreLabels = {};

  public long group;

  public float weight = 1;
  public int entries;
  public int[] columns = new int[64];
  public long[] keys = new long[64];
  public float[] values = new float[64];

  /** For a table, each entry's number in full. */
  public double[] numbers = new double[64];

  private boolean isTable;

  public void clear() {
    label = 0;
    weight = 1;
    group = 0;
    entries = 0;
    Arrays.fill(moreLabels, 0);
  }

  public void add(int column, long key, float value) {
    if (entries == keys.length) {
      columns = Arrays.copyOf(columns, 2 * entries);
      keys = Arrays.copyOf(keys, 2 * entries);
      values = Arrays.copyOf(values, 2 * entries);
      numbers = Arrays.copyOf(numbers, 2 * entries);
    }
    columns[entries] = column;
    keys[entries] = key;
    values[entries++] = value;
  }

  /** Adds an entry for a table's cell, as {@link ColumnParser} describes it. */
  void addCell(int column, long key, double number) {
    add(column, key, (float) number);
    numbers[entries - 1] = number;
    isTable = true;
  }

  public void appendTo(Rows rows) {
    int first = rows.addEntries(entries);
    System.arraycopy(columns, 0, rows.columns(), first, entries);
    System.arraycopy(keys, 0, rows.keys(), first, entries);
    System.arraycopy(values, 0, rows.values(), first, entries);
    if (isTable) {
      System.arraycopy(numbers, 0, rows.numbers(), first, entries);
    }
    rows.endRow(label, weight);
    rows.setGroup(group);
    for (int index = 0; index < moreLabels.length; index++) {
      rows.setMoreLabel(index, moreLabels.length, moreLabels[index]);
    }
  }

  /**
   * Orders a LibSVM row by key. Shell sort: in place over both arrays, and as quick as insertion on
   * a short row.
   */
  public void sort() {
    int sorted = 1;
    while (sorted < entries && keys[sorted - 1] <= keys[sorted]) {
      sorted++;
    }
    if (sorted >= entries) {
      return;
    }
    int gap = 1;
    while (gap < entries / 9) {
      gap = 3 * gap + 1;
    }
    for (; gap > 0; gap /= 3) {
      for (int i = gap; i < entries; i++) {
        long key = keys[i];
        float value = values[i];
        int j = i;
        for (; j >= gap && keys[j - gap] > key; j -= gap) {
          keys[j] = keys[j - gap];
          values[j] = values[j - gap];
        }
        keys[j] = key;
        values[j] = value;
      }
    }
  }
}
