package io.weft.data.file;

import com.google.common.primitives.Ints;
import io.airlift.compress.Decompressor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The text of a file that Hadoop's Snappy, LZ4 or LZO codec wrote. A block is the length of its
 * text and then chunks, each a length and compressed bytes. The library's own streams take a file
 * that ends inside a block for a whole one, and allocate whatever a damaged length asks for. For
 * one thread.
 */
final class HadoopBlockStream extends PiecewiseStream {
  /** Writers use 256 KiB unless they are told otherwise. */
  private static final int MAX_CHUNK_BYTES = 64 << 20;

  /** None of these codecs gets more text than this from a byte. */
  private static final int MAX_RATIO = 256;

  private final Decompressor codec;
  private byte[] text = {};
  private int leftInBlock;

  HadoopBlockStream(InputStream in, Decompressor codec) {
    super(in);
    this.codec = codec;
  }

  @Override
  @Nullable ByteBuffer nextPiece() throws IOException {
    while (leftInBlock == 0) {
      byte[] head = takeOrEnd(Integer.BYTES);
      if (head.length == 0) {
        return null;
      }
      leftInBlock = Ints.fromByteArray(head);
    }
    int size = Ints.fromByteArray(take(Integer.BYTES));
    if (leftInBlock < 0 || size <= 0 || size > MAX_CHUNK_BYTES) {
      throw new IOException("it does not have the blocks that Hadoop's codec writes");
    }
    byte[] chunk = take(size);
    int room = (int) Math.min(Math.min(leftInBlock, MAX_CHUNK_BYTES), (long) MAX_RATIO * size);
    if (text.length < room) {
      text = new byte[room];
    }
    int length = codec.decompress(chunk, 0, size, text, 0, room);
    if (length < 0) {
      throw new IOException("a block has a wrong size");
    }
    leftInBlock -= length;
    return ByteBuffer.wrap(text, 0, length);
  }
}
