package io.weft.data;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One open block, whose rows it unpacks in shuffled order. Its buffers serve block after block. For
 * one thread.
 */
final class BlockReader {
  private ByteBuffer in = ByteBuffer.allocate(0);
  private int[] offsets = new int[0];

  void open(Block block, ParsedCache cache, Shuffle shuffle) throws IOException {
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
      int head = (int) varint();
      float label = in.getFloat();
      float weight = (head & BlockWriter.HAS_WEIGHT) != 0 ? in.getFloat() : 1;
      boolean hasValues = (head & BlockWriter.HAS_VALUES) != 0;
      long key = 0;
      for (int left = head >>> BlockWriter.FLAG_BITS; left > 0; left--) {
        key += varint();
        into.addEntry(key, hasValues ? in.getFloat() : 1);
      }
      into.endRow(label, weight);
    }
  }

  private long varint() {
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
