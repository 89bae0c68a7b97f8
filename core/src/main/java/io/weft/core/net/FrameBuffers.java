package io.weft.core.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;

/**
 * Direct buffers for one transport's frames. Netty pools none beyond a few megabytes, and mapping
 * fresh memory costs more than sending it, so larger ones are kept here. Any thread may take one.
 */
final class FrameBuffers implements AutoCloseable {
  private static final int LARGE_BYTES = 1 << 20;

  /** A buffer is idle while this list has the only reference to it. */
  private final List<ByteBuf> kept = new ArrayList<>();

  /** An empty buffer, to be released as any other. */
  ByteBuf take(int bytes) {
    return bytes < LARGE_BYTES ? PooledByteBufAllocator.DEFAULT.directBuffer(bytes) : large(bytes);
  }

  @Override
  public synchronized void close() {
    kept.forEach(ByteBuf::release);
    kept.clear();
  }

  private synchronized ByteBuf large(int bytes) {
    for (ByteBuf buffer : kept) {
      if (buffer.refCnt() == 1 && buffer.capacity() >= bytes) {
        return buffer.clear().retain();
      }
    }

    kept.removeIf(buffer -> buffer.refCnt() == 1 && buffer.release());
    ByteBuf made = Unpooled.directBuffer(bytes + (bytes >> 4));
    kept.add(made);
    return made.retain();
  }
}
