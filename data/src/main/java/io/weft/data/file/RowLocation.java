package io.weft.data.file;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;

/** Where a row is. In plain text only its offset is known until a message needs the line. */
public record RowLocation(InputFile file, Unit unit, long at) implements Comparable<RowLocation> {
  public enum Unit {
    BYTE,
    LINE,
    ROW
  }

  /** The file and the line or row, to start a message with. */
  public String describe(Configuration conf, Runnable onProgress) throws IOException {
    return file.path()
        + (unit == Unit.ROW ? " row " : " line ")
        + (unit == Unit.BYTE ? countLines(conf, onProgress) : at);
  }

  @Override
  public int compareTo(RowLocation other) {
    int byFile = file.path().toString().compareTo(other.file.path().toString());
    return byFile != 0 ? byFile : Long.compare(at, other.at);
  }

  private long countLines(Configuration conf, Runnable onProgress) throws IOException {
    LineReader lines = new LineReader(onProgress);
    try (InputStream in = file.open(conf)) {
      lines.start(in, 0);
      for (long before = -1; before < lines.count() && lines.position() < at; ) {
        before = lines.count();
        lines.skipLine(at);
      }
    }
    return lines.count() + 1;
  }
}
