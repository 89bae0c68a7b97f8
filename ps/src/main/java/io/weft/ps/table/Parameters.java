package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.api.Values;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Weights or a gradient: for a set of keys, the rows of every sparse table, and some partitions'
 * range of every dense one. Reusable, so that a batch allocates nothing.
 */
public final class Parameters implements Values {
  private final List<Table> tables;
  private final Partitions partitions;
  private final KeyIndex keys = new KeyIndex();
  private final float[][] values;
  private int[] slots = new int[0];

  public Parameters(List<Table> tables, Partitions partitions) {
    this.tables = tables;
    this.partitions = partitions;
    this.values = new float[tables.size()][0];
  }

  public KeyIndex keys() {
    return keys;
  }

  /** A table's numbers, by its place in the trainer's list. Valid up to {@link #length}. */
  public float[] values(int table) {
    return values[table];
  }

  @Override
  public float[] of(Table table) {
    for (int t = 0; t < values.length; t++) {
      if (tables.get(t).name().equals(table.name())) {
        return values[t];
      }
    }
    throw new IllegalArgumentException("tables() did not declare the table " + table);
  }

  public int tables() {
    return values.length;
  }

  public int length(int table) {
    Table spec = tables.get(table);
    return spec.isSparse()
        ? Math.multiplyExact(keys.size(), spec.width())
        : partitions.denseLength(spec.width());
  }

  /** Makes room for the present keys, keeping what is there. */
  public void fit() {
    for (int t = 0; t < values.length; t++) {
      int length = length(t);
      if (values[t].length < length) {
        values[t] = Arrays.copyOf(values[t], length + (tables.get(t).isSparse() ? length >> 2 : 0));
      }
    }
  }

  /** Makes every number zero, for the present keys. */
  public void zero() {
    fit();
    for (int t = 0; t < values.length; t++) {
      Arrays.fill(values[t], 0, length(t), 0);
    }
  }

  /** Adds another gradient to this one, taking in the keys that only it has. */
  public void add(Parameters other) {
    int before = keys.size();
    int count = other.keys.size();
    if (slots.length < count) {
      slots = new int[count + (count >> 2)];
    }
    for (int i = 0; i < count; i++) {
      slots[i] = keys.add(other.keys.key(i));
    }
    fit();
    for (int t = 0; t < values.length; t++) {
      float[] sum = values[t];
      float[] more = other.values[t];
      int width = tables.get(t).width();
      if (tables.get(t).isSparse()) {
        Arrays.fill(sum, before * width, length(t), 0);
        for (int i = 0; i < count; i++) {
          addTo(sum, slots[i] * width, more, i * width, width);
        }
      } else {
        addTo(sum, 0, more, 0, length(t));
      }
    }
  }

  /**
   * Copies from {@code source} the dense tables, and the sparse rows of the keys that both objects
   * have.
   */
  public void copyShared(Parameters source) {
    copy(source, slot -> source.keys.find(keys.key(slot)));
  }

  /**
   * Like {@link #copyShared}, but {@code slotInSource} gives each slot's place in {@code source},
   * or -1 if it has none.
   */
  public void copy(Parameters source, IntUnaryOperator slotInSource) {
    fit();
    for (int t = 0; t < values.length; t++) {
      int width = tables.get(t).width();
      if (tables.get(t).isSparse()) {
        for (int slot = 0; slot < keys.size(); slot++) {
          int found = slotInSource.applyAsInt(slot);
          if (found >= 0) {
            OptimizerBuffer.copy(source.values[t], found * width, values[t], slot * width, width);
          }
        }
      } else {
        System.arraycopy(source.values[t], 0, values[t], 0, length(t));
      }
    }
  }

  static void addTo(float[] sum, int at, float[] more, int from, int count) {
    if (count == 1) {
      // A special case, because setting up the loop would cost more than its one iteration.
      sum[at] += more[from];
      return;
    }
    for (int j = 0; j < count; j++) {
      sum[at + j] += more[from + j];
    }
  }
}
