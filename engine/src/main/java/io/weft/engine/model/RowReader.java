package io.weft.engine.model;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Reads a sparse table's keys and weights from two streams, a block of rows at a time. For one
 * thread.
 */
final class RowReader {
  private static final int BLOCK_BYTES = 64 << 10;

  final long[] keys;
  final float[] weights;

  /** The rows in the present block. */
  int count;

  private final InputStream keysIn;
  private final InputStream weightsIn;
  private final int width;
  private final ByteBuffer bytes;
  private long left;

  /** With a width of 0 it reads only keys. */
  RowReader(InputStream keysIn, InputStream weightsIn, long rows, int width) {
    this.keysIn = keysIn;
    this.weightsIn = weightsIn;
    this.width = width;
    left = rows;
    int rowBytes = Math.max(Long.BYTES, width * Float.BYTES);
    keys = new long[(int) Math.min(rows, Math.max(1, BLOCK_BYTES / rowBytes))];
    weights = new float[keys.length * width];
    bytes = ByteBuffer.allocate(keys.length * rowBytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Reads the next block, and returns false if there is none. */
  boolean next() throws IOException {
    count = (int) Math.min(left, keys.length);
    left -= count;
    ByteStreams.readFully(keysIn, bytes.array(), 0, count * Long.BYTES);
    bytes.asLongBuffer().get(keys, 0, count);
    ByteStreams.readFully(weightsIn, bytes.array(), 0, count * width * Float.BYTES);
    bytes.asFloatBuffer().get(weights, 0, count * width);
    return count > 0;
  }
}
