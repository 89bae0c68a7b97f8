package io.weft.data.cache;

import io.weft.data.schema.Labels;
import io.weft.data.schema.Rows;
import java.io.IOException;
import java.util.Arrays;

/**
 * One open block, whose {@link PackedRow}s it unpacks in shuffled order. Its buffers serve block
 * after block. For one thread at a time.
 */
final class BlockReader {
  private static final int CACHE_LINE_BYTES = 64;

  private final ParsedCache cache;
  private final Labels labels;
  private final int moreLabels;
  private byte[] in = {};
  private int[] offsets = {};

  /** Keeps the JIT from dropping reads whose only use is to fill the cache. */
  @SuppressWarnings("unused")
  private int touched;

  BlockReader(ParsedCache cache, Labels labels, int moreLabels) {
    this.moreLabels = moreLabels;
    this.cache = cache;
    this.labels = labels;
  }

  void open(Block block, Shuffle shuffle) throws IOException {
    int length = block.place().length();
    if (in.length < length + CACHE_LINE_BYTES) {
      in = new byte[length + CACHE_LINE_BYTES + (length >> 4)];
    }
    if (offsets.length < block.rows()) {
      offsets = new int[block.rows() + (block.rows() >> 4)];
    }
    cache.get(block.place(), in);
    for (int row = 0; row < block.rows(); row++) {
      offsets[row] = PackedRow.getInt(in, length - (block.rows() - row) * Integer.BYTES);
    }
    shuffle.apply(offsets, block.rows());
  }

  /** Appends rows [from, to) of the shuffled order. */
  void read(int from, int to, Rows into) {
    // The rows lie all over the block. Touching them first lets their waits for memory overlap.
    int sum = 0;
    for (int row = from; row < to; row++) {
      sum += in[offsets[row]] + in[offsets[row] + CACHE_LINE_BYTES];
    }
    touched = sum;
    for (int row = from; row < to; row++) {
      readRow(offsets[row], into);
    }
  }

  private void readRow(int offset, Rows into) {
    int at = offset;
    int flags = in[at++];
    int entries = (flags & PackedRow.IS_LONG) != 0 ? PackedRow.getInt(in, at) : in[at];
    at += (flags & PackedRow.IS_LONG) != 0 ? Integer.BYTES : 1;
    boolean isDouble = (flags & PackedRow.HAS_DOUBLE_LABEL) != 0;
    double label =
        isDouble ? Double.longBitsToDouble(PackedRow.getLong(in, at)) : PackedRow.getFloat(in, at);
    at += isDouble ? Double.BYTES : Float.BYTES;
    float weight = 1;
    if ((flags & PackedRow.HAS_WEIGHT) != 0) {
      weight = PackedRow.getFloat(in, at);
      at += Float.BYTES;
    }
    long group = 0;
    if ((flags & PackedRow.HAS_GROUP) != 0) {
      group = PackedRow.getLong(in, at);
      at += Long.BYTES;
    }
    if ((flags & PackedRow.HAS_COLUMNS) != 0) {
      readCells(at + moreLabels * Float.BYTES, entries, into);
    } else {
      readPairs(at + moreLabels * Float.BYTES, entries, (flags & PackedRow.HAS_VALUES) != 0, into);
    }
    into.endRow(labels.resolve(label), weight);
    into.setGroup(group);
    for (int index = 0; index < moreLabels; index++) {
      into.setMoreLabel(index, moreLabels, PackedRow.getFloat(in, at + index * Float.BYTES));
    }
  }

  private void readPairs(int start, int entries, boolean hasValues, Rows into) {
    byte[] bytes = in;
    int first = into.addEntries(entries);
    int end = first + entries;
    long[] keys = into.keys();
    float[] values = into.values();
    int length = bytes[start];
    long mask = PackedRow.maskOf(length);
    int at = start + 1;
    long key = 0;
    for (int entry = first; entry < end; entry++, at += length) {
      key += PackedRow.getLong(bytes, at) & mask;
      keys[entry] = key;
    }
    Arrays.fill(into.columns(), first, end, 0);
    if (hasValues) {
      for (int entry = first; entry < end; entry++, at += Float.BYTES) {
        values[entry] = PackedRow.getFloat(bytes, at);
      }
    } else {
      Arrays.fill(values, first, end, 1);
    }
  }

  private void readCells(int tags, int entries, Rows into) {
    byte[] bytes = in;
    int first = into.addEntries(entries);
    int[] columns = into.columns();
    long[] keys = into.keys();
    float[] values = into.values();
    double[] numbers = into.numbers();
    int at = tags + entries;
    int column = 0;
    for (int i = 0; i < entries; i++) {
      int tag = bytes[tags + i] & 0xff;
      int step = tag >>> PackedRow.STEP_SHIFT;
      if (step == PackedRow.LONG_STEP) {
        step = PackedRow.getInt(bytes, at);
        at += Integer.BYTES;
      }
      column += step;
      int length = (tag >>> PackedRow.LENGTH_SHIFT & 7) + 1;
      long folded = PackedRow.getLong(bytes, at) & PackedRow.maskOf(length);
      at += length;
      long key = folded >>> 1 ^ -(folded & 1);
      int form = tag & 3;
      double number;
      if (form == PackedRow.SAME_AS_KEY) {
        number = (double) key;
      } else if (form == PackedRow.ONE) {
        number = 1;
      } else if (form == PackedRow.FLOAT) {
        number = PackedRow.getFloat(bytes, at);
        at += Float.BYTES;
      } else {
        number = Double.longBitsToDouble(PackedRow.getLong(bytes, at));
        at += Double.BYTES;
      }
      columns[first + i] = column;
      keys[first + i] = key;
      values[first + i] = (float) number;
      numbers[first + i] = number;
    }
  }
}
