package io.weft.data.file;

import java.io.IOException;
import java.io.InputStream;

/**
 * Where a row is. A reader that starts in the middle of plain text knows only a row's offset, so
 * the lines before it are counted when a message needs their number.
 */
public record RowLocation(InputFile file, Unit unit, long at) implements Comparable<RowLocation> {
  /** What {@code at} counts: bytes from 0, or lines or rows from 1. */
  public enum Unit {
    BYTE,
    LINE,
    ROW
  }

  /** The message, prefixed with the file's name and the number of the line or row. */
  public String describe(FileOpener opener, String message) throws IOException {
    long number = unit == Unit.BYTE ? countLines(opener) : at;
    return file + (unit == Unit.ROW ? " row " : " line ") + number + ": " + message;
  }

  @Override
  public int compareTo(RowLocation other) {
    int byFile = file.toString().compareTo(other.file.toString());
    return byFile != 0 ? byFile : Long.compare(at, other.at);
  }

  private long countLines(FileOpener opener) throws IOException {
    LineReader lines = new LineReader(opener.onProgress);
    try (InputStream in = opener.openText(file)) {
      lines.start(in, 0);
      for (long before = -1; before < lines.count() && lines.position() < at; ) {
        before = lines.count();
        lines.skipLine(at);
      }
    }
    return lines.count() + 1;
  }
}
