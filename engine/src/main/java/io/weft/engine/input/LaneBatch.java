package io.weft.engine.input;

import io.weft.api.Batch;
import io.weft.data.schema.Rows;
import io.weft.ps.table.KeyIndex;

/** One lane's rows for one update, as a trainer sees them. Reusable. */
public final class LaneBatch implements Batch {
  /** The rows in a batch that is only scanned or scored. */
  public static final int SCAN_ROWS = 1024;

  private final Rows rows = new Rows();
  private final KeyIndex keys = new KeyIndex();
  private int[] slots = new int[0];
  private int[] joinedSlots = new int[0];

  /** The batch's rows. The caller fills them, and then calls {@link #index}. */
  public Rows content() {
    return rows;
  }

  public KeyIndex keys() {
    return keys;
  }

  /** Gives each distinct feature in the rows a number from 0, its <em>slot</em>. */
  public void index() {
    keys.clear();
    if (slots.length < rows.entries()) {
      slots = new int[rows.entries() + (rows.entries() >> 2)];
    }
    for (int entry = 0; entry < rows.entries(); entry++) {
      slots[entry] = keys.add(rows.key(entry));
    }
  }

  /**
   * Adds this batch's keys to {@code all}, which collects those of several batches, and remembers
   * each key's slot there for {@link #joinedSlot}.
   */
  public void join(KeyIndex all) {
    if (joinedSlots.length < keys.size()) {
      joinedSlots = new int[slots.length];
    }
    for (int slot = 0; slot < keys.size(); slot++) {
      joinedSlots[slot] = all.add(keys.key(slot));
    }
  }

  public int joinedSlot(int slot) {
    return joinedSlots[slot];
  }

  @Override
  public int rows() {
    return rows.size();
  }

  @Override
  public float label(int row) {
    return rows.label(row);
  }

  @Override
  public float weight(int row) {
    return rows.weight(row);
  }

  @Override
  public int start(int row) {
    return rows.start(row);
  }

  @Override
  public int end(int row) {
    return rows.end(row);
  }

  @Override
  public int slot(int entry) {
    return slots[entry];
  }

  @Override
  public float value(int entry) {
    return rows.value(entry);
  }

  @Override
  public int column(int entry) {
    return rows.column(entry);
  }

  @Override
  public int slots() {
    return keys.size();
  }

  @Override
  public long key(int slot) {
    return keys.key(slot);
  }
}
