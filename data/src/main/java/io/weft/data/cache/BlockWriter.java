package io.weft.data.cache;

import io.weft.data.format.BadRowCounter;
import io.weft.data.format.InputLayout;
import io.weft.data.format.RowSource;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Parses rows and packs them into the bytes of one block, which {@link BlockReader} unpacks. For
 * one thread.
 *
 * <p>A row is a varint of its entry count and flags, its label, its weight unless that is 1, its
 * group unless that is 0, any further labels, and its entries. A LibSVM entry is a varint of the
 * distance from the previous key, and then the value, unless all of the row's values are 1. A
 * table's entry is a varint that holds the distance from the previous column and the form of the
 * entry's number, then its key, and then the number unless the form implies it. The offsets of all
 * rows follow the last row. The bytes never outlive the process.
 */
final class BlockWriter {
  static final int HAS_WEIGHT = 1;
  static final int HAS_VALUES = 2;
  static final int HAS_COLUMNS = 4;
  static final int HAS_GROUP = 8;
  static final int HAS_DOUBLE_LABEL = 16;
  static final int FLAG_BITS = 5;

  // The forms of a table's number. A key takes 8 bytes if its number is 1, and otherwise a varint.
  static final int SAME_AS_KEY = 0;
  static final int ONE = 1;
  static final int FLOAT = 2;
  static final int DOUBLE = 3;
  static final int FORM_BITS = 2;

  private static final int MAX_HEAD_BYTES = 10 + Double.BYTES + Float.BYTES + Long.BYTES;
  private static final int MAX_ENTRY_BYTES = 3 + 10 + Double.BYTES;

  private final boolean isTable;
  private final boolean hasClasses;
  private final BadRowCounter badRowCounter;
  private final Row row = new Row();
  private ByteBuffer out = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);
  private int[] offsets = new int[64];
  private int rows;
  private int[] classRows = {};
  private double[] classWeights = {};
  private double weight;
  private boolean anyHasValues;
  private long entries;
  private long highestKey = -1;
  private int badRows;
  private BadRowCounter.@Nullable Skipped firstBadRow;

  BlockWriter(InputLayout layout, BadRowCounter badRowCounter) {
    isTable = layout.schema().isTable();
    hasClasses = layout.readsLabel() && layout.target().hasClasses();
    this.badRowCounter = badRowCounter;
  }

  /** Adds the row that the source is at, or counts it as bad. Rows come in the input's order. */
  void add(RowSource source) throws IOException {
    BadRowCounter.Skipped skipped = badRowCounter.parse(source, row);
    if (skipped != null) {
      if (badRows++ == 0) {
        firstBadRow = skipped;
      }
      return;
    }
    reserve(MAX_HEAD_BYTES + row.moreLabels.length * Float.BYTES + row.entries * MAX_ENTRY_BYTES);
    if (rows == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * rows);
    }
    offsets[rows++] = out.position();
    entries += row.entries;
    weight += row.weight;
    if (hasClasses) {
      int id = (int) row.label;
      if (id >= classRows.length) {
        classRows = Arrays.copyOf(classRows, id + 1);
        classWeights = Arrays.copyOf(classWeights, id + 1);
      }
      classRows[id]++;
      classWeights[id] += row.weight;
    }
    if (isTable) {
      putCells();
    } else {
      putPairs();
    }
  }

  /** Ends the block and puts it into the cache. The writer cannot be used afterwards. */
  Block store(ParsedCache cache) throws IOException {
    reserve(rows * Integer.BYTES);
    for (int i = 0; i < rows; i++) {
      out.putInt(offsets[i]);
    }
    ParsedCache.Location place = cache.put(out.array(), out.position());
    Block block =
        new Block(
            place,
            rows,
            classRows,
            classWeights,
            weight,
            anyHasValues,
            entries,
            highestKey,
            badRows,
            firstBadRow);
    badRowCounter.keep(badRows);
    return block;
  }

  private void putPairs() {
    boolean hasValues = false;
    for (int i = 0; i < row.entries && !hasValues; i++) {
      hasValues = row.values[i] != 1;
    }
    putHead(hasValues ? HAS_VALUES : 0);
    anyHasValues |= hasValues;
    long previous = 0;
    for (int i = 0; i < row.entries; i++) {
      putVarint(row.keys[i] - previous);
      previous = row.keys[i];
      if (hasValues) {
        out.putFloat(row.values[i]);
      }
    }
    if (row.entries > 0) {
      highestKey = Math.max(highestKey, previous);
    }
  }

  private void putCells() {
    putHead(HAS_COLUMNS);
    int previous = 0;
    for (int i = 0; i < row.entries; i++) {
      int step = (row.columns[i] - previous) << FORM_BITS;
      previous = row.columns[i];
      long key = row.keys[i];
      double number = row.numbers[i];
      int form =
          number == (double) key
              ? SAME_AS_KEY
              : number == 1 ? ONE : number == row.values[i] ? FLOAT : DOUBLE;
      putVarint(step | form);
      if (form == ONE) {
        out.putLong(key);
      } else {
        // The sign goes into the lowest bit, so that a small negative key is short too.
        putVarint(key << 1 ^ key >> 63);
      }
      if (form == FLOAT) {
        out.putFloat(row.values[i]);
      } else if (form == DOUBLE) {
        out.putDouble(number);
      }
    }
  }

  private void putHead(int flags) {
    boolean isFloat = row.label == (float) row.label;
    putVarint(
        (long) row.entries << FLAG_BITS
            | flags
            | (row.weight != 1 ? HAS_WEIGHT : 0)
            | (row.group != 0 ? HAS_GROUP : 0)
            | (isFloat ? 0 : HAS_DOUBLE_LABEL));
    if (isFloat) {
      out.putFloat((float) row.label);
    } else {
      out.putDouble(row.label);
    }
    if (row.weight != 1) {
      out.putFloat(row.weight);
    }
    if (row.group != 0) {
      out.putLong(row.group);
    }
    for (float label : row.moreLabels) {
      out.putFloat(label);
    }
  }

  private void putVarint(long value) {
    byte[] bytes = out.array();
    int at = out.position();
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      bytes[at++] = (byte) (rest | 0x80);
    }
    bytes[at] = (byte) rest;
    out.position(at + 1);
  }

  private void reserve(int bytes) {
    if (out.remaining() < bytes) {
      int capacity = Math.max(out.position() + bytes, out.capacity() + out.capacity() / 2);
      out = ByteBuffer.allocate(capacity).order(out.order()).put(out.flip());
    }
  }
}
