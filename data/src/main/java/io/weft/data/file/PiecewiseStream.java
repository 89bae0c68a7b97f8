package io.weft.data.file;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A stream that is made from a compressed file one piece at a time. For one thread. */
abstract class PiecewiseStream extends InputStream {
  final InputStream in;
  private @Nullable ByteBuffer piece = ByteBuffer.allocate(0);

  PiecewiseStream(InputStream in) {
    this.in = in;
  }

  /** The next piece, which may be empty. Null if the file ends where it may. */
  abstract @Nullable ByteBuffer nextPiece() throws IOException;

  /** Throws if the file has fewer bytes left. */
  final byte[] take(int count) throws IOException {
    byte[] bytes = takeOrEnd(count);
    if (bytes.length < count) {
      throw new EOFException("it ends early");
    }
    return bytes;
  }

  /** Like {@link #take}, but empty if the file has no byte left. */
  final byte[] takeOrEnd(int count) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length > 0 && bytes.length < count) {
      throw new EOFException("it ends early");
    }
    return bytes;
  }

  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public final int read(byte[] into, int offset, int length) throws IOException {
    while (piece != null && !piece.hasRemaining()) {
      piece = nextPiece();
    }
    if (piece == null) {
      return -1;
    }
    int count = Math.min(length, piece.remaining());
    piece.get(into, offset, count);
    return count;
  }

  @Override
  public final void close() throws IOException {
    in.close();
  }
}
