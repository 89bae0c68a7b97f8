package io.weft.bench.yardstick;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;

/** Blocking reads and writes of whole messages. */
final class Frames {
  static final int MOST_KEYS = 1 << 18;
  static final int HEAD_BYTES = 3 * Integer.BYTES;

  private Frames() {}

  static ByteBuffer newBuffer() {
    return ByteBuffer.allocateDirect(HEAD_BYTES + (Float.BYTES + Long.BYTES) * MOST_KEYS)
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  static ByteBuffer read(SocketChannel link, ByteBuffer into, int bytes) throws IOException {
    into.clear().limit(bytes);
    while (into.hasRemaining()) {
      if (link.read(into) < 0) {
        throw new IOException("The link has closed.");
      }
    }
    return into.flip();
  }

  static void write(SocketChannel link, ByteBuffer from, int bytes) throws IOException {
    from.position(0).limit(bytes);
    while (from.hasRemaining()) {
      link.write(from);
    }
  }
}
