package io.weft.data.cache;

import io.weft.data.format.BadRowCounter;
import io.weft.data.format.InputLayout;
import io.weft.data.format.RowSource;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Parses rows and packs them into the bytes of one block, each as a {@link PackedRow}. For one
 * thread.
 */
final class BlockWriter {
  private static final int MAX_HEAD_BYTES =
      2 + Integer.BYTES + Double.BYTES + Float.BYTES + Long.BYTES;
  private static final int MAX_ENTRY_BYTES = 1 + Integer.BYTES + Long.BYTES + Double.BYTES;

  private final boolean isTable;
  private final boolean hasClasses;
  private final BadRowCounter badRowCounter;
  private final Row row = new Row();
  private byte[] out;
  private int size;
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

  /** It writes into {@code buffer}, or into a larger one if that becomes full. */
  BlockWriter(InputLayout layout, BadRowCounter badRowCounter, byte[] buffer) {
    out = buffer;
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
    offsets[rows++] = size;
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
    reserve(rows * Integer.BYTES + PackedRow.PADDING_BYTES);
    size += PackedRow.PADDING_BYTES;
    for (int i = 0; i < rows; i++) {
      size = PackedRow.putInt(out, size, offsets[i]);
    }
    ParsedCache.Location place = cache.put(out, size);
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

  /** The buffer, which another writer may use once this one's block is stored. */
  byte[] buffer() {
    return out;
  }

  private void putPairs() {
    long[] keys = row.keys;
    int count = row.entries;
    long steps = 0;
    int otherBits = 0;
    long previous = 0;
    for (int i = 0; i < count; i++) {
      steps |= keys[i] - previous;
      previous = keys[i];
      otherBits |= Float.floatToRawIntBits(row.values[i]) ^ Float.floatToRawIntBits(1);
    }
    highestKey = count > 0 ? Math.max(highestKey, previous) : highestKey;
    anyHasValues |= otherBits != 0;
    byte[] bytes = out;
    int at = putHead(otherBits != 0 ? PackedRow.HAS_VALUES : 0);
    int length = PackedRow.lengthOf(steps);
    bytes[at++] = (byte) length;
    previous = 0;
    for (int i = 0; i < count; i++, at += length) {
      PackedRow.putLong(bytes, at, keys[i] - previous);
      previous = keys[i];
    }
    for (int i = 0; otherBits != 0 && i < count; i++) {
      at = PackedRow.putFloat(bytes, at, row.values[i]);
    }
    size = at;
  }

  private void putCells() {
    byte[] bytes = out;
    int tags = putHead(PackedRow.HAS_COLUMNS);
    int at = tags + row.entries;
    int previous = 0;
    for (int i = 0; i < row.entries; i++) {
      int step = row.columns[i] - previous;
      previous = row.columns[i];
      if (step >= PackedRow.LONG_STEP) {
        at = PackedRow.putInt(bytes, at, step);
        step = PackedRow.LONG_STEP;
      }
      long key = row.keys[i];
      // The sign goes into the lowest bit, so that a small negative key is short too.
      long folded = key << 1 ^ key >> 63;
      int length = PackedRow.lengthOf(folded);
      PackedRow.putLong(bytes, at, folded);
      at += length;
      double number = row.numbers[i];
      int form;
      if (Double.doubleToRawLongBits(number) == Double.doubleToRawLongBits((double) key)) {
        form = PackedRow.SAME_AS_KEY;
      } else if (number == 1) {
        form = PackedRow.ONE;
      } else if (number == row.values[i]) {
        form = PackedRow.FLOAT;
        at = PackedRow.putFloat(bytes, at, row.values[i]);
      } else {
        form = PackedRow.DOUBLE;
        at = PackedRow.putLong(bytes, at, Double.doubleToRawLongBits(number));
      }
      bytes[tags + i] =
          (byte) (step << PackedRow.STEP_SHIFT | (length - 1) << PackedRow.LENGTH_SHIFT | form);
    }
    size = at;
  }

  /** Returns where the entries go. */
  private int putHead(int flags) {
    boolean isFloat = row.label == (float) row.label;
    boolean isLong = row.entries > Byte.MAX_VALUE;
    int at = size;
    out[at++] =
        (byte)
            (flags
                | (row.weight != 1 ? PackedRow.HAS_WEIGHT : 0)
                | (row.group != 0 ? PackedRow.HAS_GROUP : 0)
                | (isFloat ? 0 : PackedRow.HAS_DOUBLE_LABEL)
                | (isLong ? PackedRow.IS_LONG : 0));
    if (isLong) {
      at = PackedRow.putInt(out, at, row.entries);
    } else {
      out[at++] = (byte) row.entries;
    }
    at =
        isFloat
            ? PackedRow.putFloat(out, at, (float) row.label)
            : PackedRow.putLong(out, at, Double.doubleToRawLongBits(row.label));
    if (row.weight != 1) {
      at = PackedRow.putFloat(out, at, row.weight);
    }
    if (row.group != 0) {
      at = PackedRow.putLong(out, at, row.group);
    }
    for (float label : row.moreLabels) {
      at = PackedRow.putFloat(out, at, label);
    }
    return at;
  }

  private void reserve(int bytes) {
    if (out.length - size < bytes) {
      out = Arrays.copyOf(out, Math.max(size + bytes, out.length + out.length / 2));
    }
  }
}
