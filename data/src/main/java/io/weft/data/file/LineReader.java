package io.weft.data.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.data.schema.BadRowException;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Swar;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Finds the lines of a stream. The current line is a range of its buffer. Unlike Hadoop's reader it
 * copies no line, and gives up on an endless one. For one thread.
 */
public final class LineReader {
  public static final int MAX_LINE_BYTES = 16 << 20;
  private static final int READ_BYTES = 64 << 10;

  private final Runnable onProgress;
  private InputStream in = InputStream.nullInputStream();
  private byte[] buffer = new byte[2 * READ_BYTES];
  private long bufferOffset;
  private int filled;
  private int from;
  private int to;
  private int next;
  private long count;
  private long countBefore;

  public LineReader(Runnable onProgress) {
    this.onProgress = onProgress;
  }

  /** Starts reading a stream, which is positioned at {@code offset} of its file. */
  public void start(InputStream stream, long offset) {
    in = stream;
    bufferOffset = offset;
    filled = 0;
    from = 0;
    to = 0;
    next = 0;
    count = 0;
    countBefore = 0;
  }

  /** Moves past the next newline, or to {@code limit} or the end if one of those comes first. */
  public void skipLine(long limit) throws IOException {
    while (position() < limit) {
      if (next == filled) {
        from = next;
        if (!fill()) {
          return;
        }
      } else {
        int end = next + (int) Math.min(filled - next, limit - position());
        next = find(buffer, next, end, (byte) '\n');
        if (next < end) {
          next++;
          count++;
          return;
        }
      }
    }
  }

  /** Moves to the next line, if there is one. */
  public boolean next() throws IOException, BadRowException {
    from = next;
    to = next;
    countBefore = count;
    return extend();
  }

  /** Adds the next line, if there is one, to the current one. */
  public boolean extend() throws IOException, BadRowException {
    int length = next - from;
    while (true) {
      length = find(buffer, from + length, filled, (byte) '\n') - from;
      if (length > MAX_LINE_BYTES) {
        throw BadRowException.fatal(
            "the line that starts "
                + InputExcerpt.of(buffer, from, from + length)
                + " is longer than 16 MiB",
            "Check that the file is text with a newline after each row. Your own program can take"
                + " any file with --format files");
      }
      boolean hasNewline = from + length < filled;
      if (hasNewline || !fill()) {
        if (!hasNewline && from + length == next) {
          return false;
        }
        to = from + length;
        next = hasNewline ? to + 1 : to;
        count++;
        return true;
      }
    }
  }

  /** Goes back to the start of the current line. */
  public void unread() {
    next = from;
    count = countBefore;
  }

  /** The buffer that holds the line, until the next move. */
  public byte[] bytes() {
    return buffer;
  }

  public int from() {
    return from;
  }

  /** The start of the line, after any byte-order mark. */
  public int textFrom() {
    return skipByteOrderMark(buffer, from, to);
  }

  /** A copy of the line, without any byte-order mark. */
  public String text() {
    return new String(buffer, textFrom(), to - textFrom(), UTF_8);
  }

  /** The end of the line, before its newline. */
  public int to() {
    return to;
  }

  /** The offset in the file of what comes next. */
  public long position() {
    return bufferOffset + next;
  }

  /** The number of lines read or skipped whole since {@link #start}. */
  public long count() {
    return count;
  }

  /** The offset in the file of the current line. */
  public long offset() {
    return bufferOffset + from;
  }

  /** The number of the current line (its first, if it was extended), from 1 at {@link #start}. */
  public long number() {
    return countBefore + 1;
  }

  /** The first place of a byte in a range, or the range's end. */
  public static int find(byte[] bytes, int from, int to, byte wanted) {
    int at = from;
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      int place = Swar.find(Swar.at(bytes, at), wanted);
      if (place < Long.BYTES) {
        return at + place;
      }
    }
    while (at < to && bytes[at] != wanted) {
      at++;
    }
    return at;
  }

  /**
   * Returns the index after a byte-order mark at {@code from}, or {@code from} if there is none.
   * Any line may have one, since concatenating files leaves their marks in the middle.
   */
  public static int skipByteOrderMark(byte[] bytes, int from, int to) {
    boolean hasMark =
        to - from >= 3
            && bytes[from] == (byte) 0xef
            && bytes[from + 1] == (byte) 0xbb
            && bytes[from + 2] == (byte) 0xbf;
    return hasMark ? from + 3 : from;
  }

  /** Reads more, keeping the bytes from {@code from} on. False at the end of the stream. */
  private boolean fill() throws IOException {
    if (from > 0) {
      System.arraycopy(buffer, from, buffer, 0, filled - from);
      bufferOffset += from;
      filled -= from;
      next -= from;
      to -= from;
      from = 0;
    }
    if (buffer.length - filled < READ_BYTES) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * buffer.length, MAX_LINE_BYTES + READ_BYTES));
    }
    int read = in.read(buffer, filled, READ_BYTES);
    onProgress.run();
    if (read < 0) {
      return false;
    }
    filled += read;
    return true;
  }
}
