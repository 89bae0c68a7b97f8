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
 * <p>A row is a varint of its entry count and flags, its label, its weight unless that is 1, and
 * its entries. A LibSVM entry is a varint of the distance from the previous key, and then the
 * value, unless all of the row's values are 1. A table's entry is a varint that holds the distance
 * from the previous column and the cell's kind, and then the number or the category's key. The
 * offsets of all rows follow the last row. The bytes never outlive the process.
 */
final class BlockWriter {
  static final int HAS_WEIGHT = 1;
  static final int HAS_VALUES = 2;
  static final int HAS_COLUMNS = 4;
  static final int FLAG_BITS = 3;

  static final int FLOAT_CELL = 0;
  static final int BYTE_CELL = 1;
  static final int CATEGORY_CELL = 2;
  static final int KIND_BITS = 2;

  private static final int MAX_HEAD_BYTES = 5 + 2 * Float.BYTES;
  private static final int MAX_ENTRY_BYTES = 9 + Float.BYTES;

  private final boolean isTable;
  private final boolean hasClasses;
  private final BadRowCounter badRowCounter;
  private final Row row = new Row();
  private ByteBuffer out = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);
  private int[] offsets = new int[64];
  private int rows;
  private int[] classRows = {};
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
    reserve(MAX_HEAD_BYTES + row.entries * MAX_ENTRY_BYTES);
    if (rows == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * rows);
    }
    offsets[rows++] = out.position();
    entries += row.entries;
    if (hasClasses) {
      int id = (int) row.label;
      if (id >= classRows.length) {
        classRows = Arrays.copyOf(classRows, id + 1);
      }
      classRows[id]++;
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
    Block block = new Block(place, rows, classRows, entries, highestKey, badRows, firstBadRow);
    badRowCounter.keep(badRows);
    return block;
  }

  private void putPairs() {
    boolean hasValues = false;
    for (int i = 0; i < row.entries && !hasValues; i++) {
      hasValues = row.values[i] != 1;
    }
    putHead(hasValues ? HAS_VALUES : 0);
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
      int step = (row.columns[i] - previous) << KIND_BITS;
      previous = row.columns[i];
      int small = (int) row.values[i] & 0xff;
      if (row.keys[i] != previous) {
        putVarint(step | CATEGORY_CELL);
        out.putLong(row.keys[i]);
      } else if (Float.floatToRawIntBits(row.values[i]) == Float.floatToRawIntBits(small)) {
        putVarint(step | BYTE_CELL);
        out.put((byte) small);
      } else {
        putVarint(step | FLOAT_CELL);
        out.putFloat(row.values[i]);
      }
    }
  }

  private void putHead(int flags) {
    putVarint((long) row.entries << FLAG_BITS | flags | (row.weight != 1 ? HAS_WEIGHT : 0));
    out.putFloat(row.label);
    if (row.weight != 1) {
      out.putFloat(row.weight);
    }
  }

  private void putVarint(long value) {
    byte[] bytes = out.array();
    int at = out.position();
    long rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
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
