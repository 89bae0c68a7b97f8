package io.weft.engine.input;

import static com.google.common.base.Preconditions.checkArgument;

import io.weft.api.Batch;
import io.weft.api.Table;
import io.weft.data.schema.Rows;
import io.weft.ps.keys.KeyIndex;
import io.weft.ps.keys.KeyNumberer;
import io.weft.ps.table.GroupKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One lane's rows for one update, as a trainer sees them. Reusable. */
public final class LaneBatch implements Batch {
  /** The rows in a batch that is only scanned or scored. */
  public static final int SCAN_ROWS = 1024;

  private final Rows rows = new Rows();
  private final KeyIndex keys = new KeyIndex();
  private int[] slots = new int[0];
  private int[] joinedSlots = new int[0];
  private final GroupKeys groupKeys;
  private final BatchLayout layout;

  /**
   * For each group of tables, its columns and the batch of their entries; null and this batch
   * itself for a group that all columns feed.
   */
  private final @Nullable BitSet[] columnsOfGroups;

  private final LaneBatch[] parts;

  /** The batch of which this is a part, if it is one. */
  private final @Nullable LaneBatch whole;

  private float[] numbers = {};
  private boolean hasNumbers;

  /** A batch with one set of keys, of rows that have no columns. */
  public LaneBatch() {
    this(BatchLayout.plain());
  }

  public LaneBatch(BatchLayout layout) {
    this(layout, null);
  }

  private LaneBatch(BatchLayout layout, @Nullable LaneBatch whole) {
    this.layout = layout;
    this.whole = whole;
    columnsOfGroups =
        IntStream.range(0, layout.groups.count())
            .mapToObj(layout::columnsOf)
            .toArray(BitSet[]::new);
    parts =
        Arrays.stream(columnsOfGroups)
            .map(columns -> columns == null ? this : new LaneBatch(BatchLayout.plain(), this))
            .toArray(LaneBatch[]::new);
    groupKeys = new GroupKeys(Arrays.stream(parts).map(part -> part.keys).toList());
  }

  /** The batch's rows. The caller fills them, and then calls {@link #index}. */
  public Rows content() {
    return rows;
  }

  /** The keys of each group of tables, by slot. They change with the next {@link #index}. */
  public GroupKeys keys() {
    return groupKeys;
  }

  /** Gives each distinct feature in the rows a number from 0, its <em>slot</em>. */
  public void index() {
    keys.clear();
    keys.addAll(rows.keys(), rows.entries(), roomForSlots());
    indexParts();
  }

  /**
   * The same, perhaps in another order, but quicker for a thread that indexes batch after batch.
   */
  public void index(KeyNumberer numberer) {
    numberer.number(
        List.of(new KeyNumberer.Keys(rows.keys(), 0, rows.entries(), roomForSlots())), keys);
    indexParts();
  }

  private int[] roomForSlots() {
    if (slots.length < rows.entries()) {
      slots = new int[rows.entries() + (rows.entries() >> 2)];
    }
    return slots;
  }

  private void indexParts() {
    hasNumbers = false;
    for (int group = 0; group < parts.length; group++) {
      BitSet columns = columnsOfGroups[group];
      if (columns != null) {
        parts[group].select(rows, columns);
      }
    }
  }

  /**
   * Collects the keys of several batches in {@code all}. Each batch remembers its keys' slots
   * there, for {@link #joinedSlots}.
   */
  public static void join(List<LaneBatch> batches, KeyNumberer numberer, GroupKeys all) {
    for (int group = 0; group < all.groups(); group++) {
      List<KeyNumberer.Keys> parts = new ArrayList<>();
      for (LaneBatch batch : batches) {
        parts.add(batch.parts[group].toJoin());
      }
      numberer.number(parts, all.of(group));
    }
  }

  private void select(Rows all, BitSet columns) {
    rows.clear();
    for (int row = 0; row < all.size(); row++) {
      for (int entry = all.start(row); entry < all.end(row); entry++) {
        if (columns.get(all.column(entry))) {
          rows.addEntry(all.column(entry), all.key(entry), all.value(entry));
        }
      }
      rows.endRowLike(all, row, all.label(row));
    }
    index();
  }

  private KeyNumberer.Keys toJoin() {
    if (joinedSlots.length < keys.size()) {
      joinedSlots = new int[slots.length];
    }
    return KeyNumberer.Keys.of(keys, joinedSlots);
  }

  public int[] joinedSlots(int group) {
    return parts[group].joinedSlots;
  }

  @Override
  public Batch of(Table table) {
    if (whole != null) {
      return whole.of(table);
    }
    int group = layout.groups.groupOf(table);
    checkArgument(group >= 0, "tables() did not declare the table %s", table);
    return table.isSparse() ? parts[group] : this;
  }

  @Override
  public float[] numbers() {
    if (whole != null) {
      return whole.numbers();
    }
    if (!hasNumbers) {
      KeyIndex places = layout.numberKeys();
      int length = rows.size() * places.size();
      numbers = numbers.length < length ? new float[length] : numbers;
      Arrays.fill(numbers, 0, length, 0);
      for (int row = 0; row < rows.size(); row++) {
        for (int entry = rows.start(row); entry < rows.end(row); entry++) {
          int place = places.find(rows.key(entry));
          if (place >= 0) {
            numbers[row * places.size() + place] = rows.value(entry);
          }
        }
      }
      hasNumbers = true;
    }
    return numbers;
  }

  @Override
  public float label(int row, int index) {
    return rows.label(row, index);
  }

  @Override
  public long group(int row) {
    return rows.group(row);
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
