package io.weft.data.format;

import io.weft.data.file.BadInputException;
import io.weft.data.file.InputFile;
import io.weft.data.file.LineReader;
import io.weft.data.file.RowLocation;
import io.weft.data.schema.BadRowException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.fs.FSDataInputStream;

/** The rows of a file of text: ranges, places and damage, which LibSVM and CSV share. */
public abstract class TextRecords implements RowSource {
  private static final int DAMAGE_SEARCH_BYTES = 64 << 20;

  public final InputFile file;
  public final ReadContext context;
  public final LineReader lines;
  private final InputStream in;
  private long end;

  public TextRecords(InputFile file, ReadContext context) throws IOException {
    this.file = file;
    this.context = context;
    lines = context.lines;
    in = context.openText(file);
    lines.start(in, 0);
  }

  /** Moves to the first record that starts at or after {@code from}, or anywhere past the range. */
  public abstract void findRecord(long from, long to) throws IOException, BadRowException;

  public abstract boolean nextRecord() throws IOException, BadRowException;

  /** Whether the record must be parsed or refused, unlike a blank line or a comment. */
  public abstract boolean isRow();

  @Override
  public long[] groups() {
    return new long[] {1};
  }

  @Override
  public void startGroup(int group) throws IOException {
    startRange(0, file.compressed() ? Long.MAX_VALUE : file.length());
  }

  @Override
  public void startRange(long from, long to) throws IOException {
    end = to;
    try {
      findRecord(from, to);
    } catch (BadRowException e) {
      throw refuse(e.message());
    }
  }

  @Override
  public boolean next() throws IOException {
    try {
      while (lines.position() < end) {
        if (!nextRecord()) {
          if (file.compressed()) {
            return false;
          }
          throw BadInputException.changed(file.path() + " has become shorter");
        }
        if (isRow()) {
          return true;
        }
      }
      return false;
    } catch (BadRowException e) {
      throw refuse(e.message());
    }
  }

  @Override
  public int size() {
    return lines.to() - lines.from() + 1;
  }

  @Override
  public RowLocation location() {
    return file.compressed()
        ? new RowLocation(file, RowLocation.Unit.LINE, lines.number())
        : new RowLocation(file, RowLocation.Unit.BYTE, lines.offset());
  }

  @Override
  public BadInputException refuse(String message) throws IOException {
    if (file.compressed()) {
      checkArchive();
    }
    return new BadInputException(
        location().describe(context.conf, context.onProgress) + ": " + message);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** Moves to the first line that starts at or after {@code from}, or to {@code to} if sooner. */
  public void findLine(long from, long to) throws IOException {
    // The byte before tells whether a line starts at the very first byte.
    seek(Math.max(0, from - 1));
    if (from > 0) {
      lines.skipLine(to);
    }
  }

  /** A compressed file is read once from its top, so it is always there already. */
  public void seek(long offset) throws IOException {
    if (lines.position() != offset) {
      ((FSDataInputStream) in).seek(offset);
      lines.start(in, offset);
    }
  }

  /**
   * Damage often shows as a garbled line well before the checksum that proves it, so reads on for a
   * while: the user should mend the archive and not look for that line.
   */
  private void checkArchive() throws IOException {
    byte[] buffer = new byte[64 << 10];
    for (int i = 0;
        i < DAMAGE_SEARCH_BYTES / buffer.length && in.readNBytes(buffer, 0, buffer.length) > 0;
        i++) {
      context.onProgress.run();
    }
  }
}
