package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.ps.keys.KeyIndex;
import io.weft.ps.keys.Partitions;
import java.util.Arrays;
import java.util.List;

/**
 * Weights or a gradient: for some {@link GroupKeys}, the rows of every sparse table, and some
 * partitions' range of every dense one. Reusable, so that a batch allocates nothing.
 */
public final class Parameters implements Values {
  private final List<Table> tables;
  private final Partitions partitions;
  private final int[] groupOf;
  private final float[][] values;
  private GroupKeys keys;

  /** Has the dense tables: this object, or one that lends them. */
  private Parameters dense = this;

  private int[] slots = new int[0];

  public Parameters(List<Table> tables, Partitions partitions) {
    this.tables = tables;
    this.partitions = partitions;
    this.values = new float[tables.size()][0];
    TableGroups groups = TableGroups.of(tables);
    keys = new GroupKeys(groups.count());
    groupOf = tables.stream().mapToInt(groups::groupOf).toArray();
  }

  /** The keys of the first group, which in most models is the only one. */
  public KeyIndex keys() {
    return keys.of(0);
  }

  public KeyIndex keys(int group) {
    return keys.of(group);
  }

  public GroupKeys allKeys() {
    return keys;
  }

  /** From now on has these keys, which are not copied. */
  public Parameters useKeys(GroupKeys shared) {
    keys = shared;
    return this;
  }

  /** From now on has the dense tables of {@code lender}, which are not copied. */
  public Parameters useDenseTablesOf(Parameters lender) {
    dense = lender.equals(this) ? this : lender.dense;
    return this;
  }

  public int groups() {
    return keys.groups();
  }

  /** The keys of a table's group, by the table's place in the trainer's list. */
  public KeyIndex keysOf(int table) {
    return keys.of(groupOf[table]);
  }

  public int groupOf(int table) {
    return groupOf[table];
  }

  /** A table's numbers, by its place in the trainer's list. Valid up to {@link #length}. */
  public float[] values(int table) {
    return (tables.get(table).isSparse() ? this : dense).values[table];
  }

  @Override
  public float[] of(Table table) {
    for (int t = 0; t < values.length; t++) {
      if (tables.get(t).name().equals(table.name())) {
        return values(t);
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
      if (tables.get(t).isSparse() || dense == this) {
        fit(t);
      }
    }
  }

  /** The same for one table, whose numbers it returns. */
  float[] fit(int table) {
    int length = length(table);
    if (values[table].length < length) {
      values[table] =
          Arrays.copyOf(values[table], length + (tables.get(table).isSparse() ? length >> 2 : 0));
    }
    return values[table];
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
    for (int group = 0; group < groups(); group++) {
      int before = keys(group).size();
      int count = other.keys(group).size();
      if (slots.length < count) {
        slots = new int[count + (count >> 2)];
      }
      keys.addAll(other.keys, group, slots);
      for (int t = 0; t < values.length; t++) {
        int width = tables.get(t).width();
        if (groupOf[t] == group && tables.get(t).isSparse()) {
          Arrays.fill(fit(t), before * width, length(t), 0);
          RowArrays.scatterAdd(other.values[t], values[t], slots, count, width);
        } else if (groupOf[t] == group) {
          RowArrays.add(other.values[t], values[t], 0, length(t));
        }
      }
    }
  }

  /** Copies from {@code source} the sparse rows of the keys that both objects have. */
  public void copySharedRows(Parameters source) {
    for (int t = 0; t < values.length; t++) {
      int width = tables.get(t).width();
      for (int slot = 0; tables.get(t).isSparse() && slot < keysOf(t).size(); slot++) {
        int found = source.keysOf(t).find(keysOf(t).key(slot));
        if (found >= 0) {
          RowArrays.copy(source.values[t], found * width, values[t], slot * width, width);
        }
      }
    }
  }
}
