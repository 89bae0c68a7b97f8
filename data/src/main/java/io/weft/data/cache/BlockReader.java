package io.weft.data.cache;

import io.weft.data.schema.Labels;
import io.weft.data.schema.Rows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One open block, whose rows it unpacks in shuffled order. Its buffers serve block after block. For
 * one thread.
 */
final class BlockReader {
  private final ParsedCache cache;
  private final Labels labels;
  private final int moreLabels;
  private ByteBuffer in = ByteBuffer.allocate(0);
  private int[] offsets = new int[0];

  BlockReader(ParsedCache cache, Labels labels, int moreLabels) {
    this.moreLabels = moreLabels;
    this.cache = cache;
    this.labels = labels;
  }

  void open(Block block, Shuffle shuffle) throws IOException {
    int length = block.place().length();
    if (in.capacity() < length) {
      in = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    }
    if (offsets.length < block.rows()) {
      offsets = new int[block.rows()];
    }
    cache.get(block.place(), in.array());
    in.position(length - block.rows() * Integer.BYTES).asIntBuffer().get(offsets, 0, block.rows());
    shuffle.apply(offsets, block.rows());
  }

  /** Appends rows [from, to) of the shuffled order. */
  void read(int from, int to, Rows into) {
    for (int row = from; row < to; row++) {
      in.position(offsets[row]);
      long head = varint();
      double label = (head & BlockWriter.HAS_DOUBLE_LABEL) != 0 ? in.getDouble() : in.getFloat();
      float weight = (head & BlockWriter.HAS_WEIGHT) != 0 ? in.getFloat() : 1;
      long group = (head & BlockWriter.HAS_GROUP) != 0 ? in.getLong() : 0;
      int labelsAt = in.position();
      in.position(labelsAt + moreLabels * Float.BYTES);
      int entries = (int) (head >>> BlockWriter.FLAG_BITS);
      if ((head & BlockWriter.HAS_COLUMNS) != 0) {
        readCells(entries, into);
      } else {
        readPairs(entries, (head & BlockWriter.HAS_VALUES) != 0, into);
      }
      into.endRow(labels.resolve(label), weight);
      into.setGroup(group);
      for (int index = 0; index < moreLabels; index++) {
        into.setMoreLabel(index, moreLabels, in.getFloat(labelsAt + index * Float.BYTES));
      }
    }
  }

  private void readPairs(int entries, boolean hasValues, Rows into) {
    long key = 0;
    for (int left = entries; left > 0; left--) {
      key += varint();
      into.addEntry(key, hasValues ? in.getFloat() : 1);
    }
  }

  private void readCells(int entries, Rows into) {
    int column = 0;
    for (int left = entries; left > 0; left--) {
      int step = (int) varint();
      column += step >>> BlockWriter.FORM_BITS;
      int form = step & ((1 << BlockWriter.FORM_BITS) - 1);
      if (form == BlockWriter.ONE) {
        into.addCell(column, in.getLong(), 1);
      } else {
        long folded = varint();
        long key = folded >>> 1 ^ -(folded & 1);
        into.addCell(
            column,
            key,
            form == BlockWriter.SAME_AS_KEY
                ? (double) key
                : form == BlockWriter.FLOAT ? in.getFloat() : in.getDouble());
      }
    }
  }

  private long varint() {
    // Decodes up to four bytes at once, with no branch on their number. Reading four is always
    // safe, because the rows' offsets follow the last row.
    int word = in.getInt(in.position());
    int lastBytes = ~word & 0x80808080;
    if (lastBytes != 0) {
      word &= lastBytes ^ (lastBytes - 1);
      in.position(in.position() + Integer.numberOfTrailingZeros(lastBytes) / Byte.SIZE + 1);
      return (word & 0x7f)
          | ((word >> 1) & 0x3f80)
          | ((word >> 2) & 0x1fc000)
          | ((word >> 3) & 0xfe00000);
    }
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte b = in.get();
      value |= (b & 0x7fL) << shift;
      if (b >= 0) {
        return value;
      }
    }
  }
}
