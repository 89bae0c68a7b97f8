package io.weft.data.file;

import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The frames of a Zstandard file, still compressed, for the library's decoder. That decoder takes a
 * file that ends just inside a frame for a whole one, and fails on the skippable frames that pzstd
 * writes. This refuses the first and leaves out the second. For one thread.
 */
final class ZstdFrames extends PiecewiseStream {
  private static final long MAGIC = 0xfd2fb528L;
  private static final long SKIPPABLE_MAGIC = 0x184d2a50L;
  private static final int BLOCK_HEAD_BYTES = 3;
  private static final int REPEATED_BYTE_BLOCK = 1;

  // The sizes of two fields of a frame's header, by the two bits that describe each.
  private static final int[] DICTIONARY_ID_BYTES = {0, 1, 2, 4};
  private static final int[] CONTENT_SIZE_BYTES = {0, 2, 4, 8};

  private boolean inFrame;
  private int checksumBytes;

  ZstdFrames(InputStream in) {
    super(in);
  }

  @Override
  @Nullable ByteBuffer nextPiece() throws IOException {
    return inFrame ? block() : frameHeader();
  }

  private @Nullable ByteBuffer frameHeader() throws IOException {
    byte[] magic = takeOrEnd(Integer.BYTES);
    if (magic.length == 0) {
      return null;
    }
    if ((littleEndian(magic) & ~0xfL) == SKIPPABLE_MAGIC) {
      ByteStreams.skipFully(in, littleEndian(take(Integer.BYTES)));
      return ByteBuffer.allocate(0);
    }
    if (littleEndian(magic) != MAGIC) {
      throw new IOException("a frame does not start as Zstandard's do");
    }
    byte[] descriptor = take(1);
    int flags = descriptor[0] & 0xff;
    int contentSize = CONTENT_SIZE_BYTES[flags >>> 6];
    // A frame of a single segment has no byte for its window, and always gives its content's size.
    int sizes = (flags & 0x20) != 0 ? Math.max(1, contentSize) : 1 + contentSize;
    checksumBytes = (flags & 0x04) != 0 ? Integer.BYTES : 0;
    inFrame = true;
    return ByteBuffer.wrap(
        Bytes.concat(magic, descriptor, take(sizes + DICTIONARY_ID_BYTES[flags & 3])));
  }

  /** A block's head has a bit that marks the frame's last, two for its type, and its size. */
  private ByteBuffer block() throws IOException {
    byte[] head = take(BLOCK_HEAD_BYTES);
    int bits = (int) littleEndian(head);
    inFrame = (bits & 1) == 0;
    int size = ((bits >>> 1) & 3) == REPEATED_BYTE_BLOCK ? 1 : bits >>> 3;
    return ByteBuffer.wrap(Bytes.concat(head, take(size + (inFrame ? 0 : checksumBytes))));
  }

  private static long littleEndian(byte[] bytes) {
    long value = 0;
    for (int i = 0; i < bytes.length; i++) {
      value |= (bytes[i] & 0xffL) << (Byte.SIZE * i);
    }
    return value;
  }
}
