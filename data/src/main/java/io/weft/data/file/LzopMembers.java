package io.weft.data.file;

import io.airlift.compress.lzo.LzopHadoopStreams;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The text of lzop files that may have been joined end to end. The library's own stream stops
 * without a word after the first. For one thread.
 */
final class LzopMembers extends PiecewiseStream {
  private final byte[] text = new byte[64 << 10];
  private InputStream member = InputStream.nullInputStream();

  LzopMembers(InputStream in) {
    super(new BufferedInputStream(in));
  }

  @Override
  @Nullable ByteBuffer nextPiece() throws IOException {
    int count = member.read(text);
    if (count >= 0) {
      return ByteBuffer.wrap(text, 0, count);
    }
    in.mark(1);
    if (in.read() < 0) {
      return null;
    }
    in.reset();
    member = new LzopHadoopStreams().createInputStream(in);
    return ByteBuffer.allocate(0);
  }
}
