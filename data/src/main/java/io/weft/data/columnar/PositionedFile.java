package io.weft.data.columnar;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Throwables;
import io.weft.data.file.BadInputException;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of an open file, read at any position. It remembers what the file system or the
 * progress callback threw, because a format's library would report that as a damaged file. For one
 * thread.
 */
public final class PositionedFile implements Closeable {
  public final InputFile file;
  public final FileOpener opener;
  private final String format;
  private final FSDataInputStream in;
  private @Nullable Exception failure;

  PositionedFile(InputFile file, FileOpener opener, String format) throws IOException {
    this.file = file;
    this.opener = opener;
    this.format = format;
    in = file.open(opener.conf);
  }

  /** A stream of its own over some bytes of the file. It can seek, and closing it does nothing. */
  public FSInputStream range(long start, long length) {
    checkArgument(
        start >= 0 && length >= 0 && length <= file.length() - start, "it points outside itself");
    return new Range(start, start + length);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** What to throw for a fault met while decoding. Only a failing file system is worth a retry. */
  IOException explain(Exception fault) {
    if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    }
    if (failure instanceof IOException checked) {
      return checked;
    }
    Throwable cause = Throwables.getRootCause(fault);
    if (cause instanceof BadInputException explained) {
      return explained;
    }
    String why = Objects.toString(cause.getMessage(), cause.getClass().getSimpleName());
    return new BadInputException(
        "%s is cut short, corrupt or not %s (%s). Write or copy it again, or check --format."
            .formatted(file, format, why),
        fault);
  }

  private final class Range extends FSInputStream {
    private final long end;
    private long position;

    Range(long start, long end) {
      this.position = start;
      this.end = end;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (position >= end) {
        return -1;
      }
      int count = (int) Math.min(length, end - position);
      try {
        in.readFully(position, into, offset, count);
        opener.onProgress.run();
      } catch (IOException | RuntimeException e) {
        failure = e;
        throw e;
      }
      position += count;
      return count;
    }

    @Override
    public void seek(long to) {
      position = to;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long to) {
      return false;
    }
  }
}
