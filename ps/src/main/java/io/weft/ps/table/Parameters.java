package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.api.Values;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.stream.Stream;

/**
 * Weights or a gradient: for a set of keys in each of the {@link TableGroups}, the rows of every
 * sparse table, and some partitions' range of every dense one. Reusable, so that a batch allocates
 * nothing.
 */
public final class Parameters implements Values {
  private final List<Table> tables;
  private final Partitions partitions;
  private final KeyIndex[] keys;
  private final int[] groupOf;
  private final float[][] values;
  private int[] slots = new int[0];

  public Parameters(List<Table> tables, Partitions partitions) {
    this.tables = tables;
    this.partitions = partitions;
    this.values = new float[tables.size()][0];
    TableGroups groups = TableGroups.of(tables);
    keys = Stream.generate(KeyIndex::new).limit(groups.count()).toArray(KeyIndex[]::new);
    groupOf = tables.stream().mapToInt(groups::groupOf).toArray();
  }

  /** The keys of the first group, which in most models is the only one. */
  public KeyIndex keys() {
    return keys[0];
  }

  public KeyIndex keys(int group) {
    return keys[group];
  }

  public int groups() {
    return keys.length;
  }

  /** The keys of a table's group, by the table's place in the trainer's list. */
  public KeyIndex keysOf(int table) {
    return keys[groupOf[table]];
  }

  public int groupOf(int table) {
    return groupOf[table];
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
        ? Math.multiplyExact(keysOf(table).size(), spec.width())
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
    for (int group = 0; group < keys.length; group++) {
      add(other, group);
    }
  }

  private void add(Parameters other, int group) {
    int before = keys[group].size();
    int count = other.keys[group].size();
    if (slots.length < count) {
      slots = new int[count + (count >> 2)];
    }
    for (int i = 0; i < count; i++) {
      slots[i] = keys[group].add(other.keys[group].key(i));
    }
    fit();
    for (int t = 0; t < values.length; t++) {
      float[] sum = values[t];
      float[] more = other.values[t];
      int width = tables.get(t).width();
      if (groupOf[t] == group && tables.get(t).isSparse()) {
        Arrays.fill(sum, before * width, length(t), 0);
        for (int i = 0; i < count; i++) {
          addTo(sum, slots[i] * width, more, i * width, width);
        }
      } else if (groupOf[t] == group) {
        addTo(sum, 0, more, 0, length(t));
      }
    }
  }

  /**
   * Copies from {@code source} the dense tables, and the sparse rows of the keys that both objects
   * have.
   */
  public void copyShared(Parameters source) {
    copy(source, (group, slot) -> source.keys[group].find(keys[group].key(slot)));
  }

  /**
   * Like {@link #copyShared}, but {@code slotInSource} gives, for a group and a slot, its place in
   * {@code source}, or -1 if it has none.
   */
  public void copy(Parameters source, IntBinaryOperator slotInSource) {
    fit();
    for (int t = 0; t < values.length; t++) {
      int width = tables.get(t).width();
      if (tables.get(t).isSparse()) {
        for (int slot = 0; slot < keysOf(t).size(); slot++) {
          int found = slotInSource.applyAsInt(groupOf[t], slot);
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
