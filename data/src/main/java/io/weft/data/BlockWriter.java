package io.weft.data;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Packs rows into the bytes of one block, which {@link BlockReader} unpacks. For one thread.
 *
 * <p>A row is a varint of its entry count and flags, its label, its weight unless that is 1, and
 * for each entry a varint of the step from the key before and the value, unless all are 1. The
 * offsets of all rows follow the last. The bytes never outlive the process.
 */
final class BlockWriter {
  static final int HAS_WEIGHT = 1;
  static final int HAS_VALUES = 2;
  static final int FLAG_BITS = 2;

  private static final int MAX_HEAD_BYTES = 5 + 2 * Float.BYTES;
  private static final int MAX_ENTRY_BYTES = 9 + Float.BYTES;

  private ByteBuffer out = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);
  private int[] offsets = new int[64];
  private int rows;
  private boolean hasZeroLabel;
  private boolean hasMinusOneLabel;

  /** Notes how a binary label was written, which the stored 0 no longer shows. */
  void noteBinaryLabel(float written) {
    hasZeroLabel |= written == 0;
    hasMinusOneLabel |= written == -1;
  }

  /** Adds a row whose keys ascend from 0 or more. */
  void add(float label, float weight, long[] keys, float[] values, int entries) {
    reserve(MAX_HEAD_BYTES + entries * MAX_ENTRY_BYTES);
    if (rows == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * rows);
    }
    offsets[rows++] = out.position();
    boolean hasValues = false;
    for (int i = 0; i < entries && !hasValues; i++) {
      hasValues = values[i] != 1;
    }
    putVarint(
        (long) entries << FLAG_BITS
            | (hasValues ? HAS_VALUES : 0)
            | (weight != 1 ? HAS_WEIGHT : 0));
    out.putFloat(label);
    if (weight != 1) {
      out.putFloat(weight);
    }
    long previous = 0;
    for (int i = 0; i < entries; i++) {
      putVarint(keys[i] - previous);
      previous = keys[i];
      if (hasValues) {
        out.putFloat(values[i]);
      }
    }
  }

  /** Ends the block and puts it into the cache. The writer is then spent. */
  Block store(ParsedCache cache) throws IOException {
    reserve(rows * Integer.BYTES);
    for (int row = 0; row < rows; row++) {
      out.putInt(offsets[row]);
    }
    return new Block(cache.put(out.array(), out.position()), rows, hasZeroLabel, hasMinusOneLabel);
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
