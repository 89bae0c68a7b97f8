package io.weft.data.format;

import io.weft.data.file.BadInputException;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.file.LineReader;
import io.weft.data.file.RowLocation;
import io.weft.data.schema.BadRowException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hadoop.fs.FSDataInputStream;

/**
 * The records of a file of text, plain or compressed. In this class a record is a line that is not
 * empty. A format with comments, a header or records of several lines overrides {@link
 * #findRecord}, {@link #nextRecord} or {@link #isRow}, and one that parses its records also
 * implements {@link RowSource}.
 *
 * <p>A record belongs to the range in which its first byte lies, so ranges that meet share no
 * record and miss none. For one thread.
 */
public class TextRecords implements RecordSource {
  private static final int DAMAGE_SEARCH_BYTES = 64 << 20;

  protected final InputFile file;
  protected final FileOpener opener;

  /** Holds the current record. */
  protected final LineReader lines;

  private final InputStream in;
  private long end;

  public TextRecords(InputFile file, FileOpener opener) throws IOException {
    this.file = file;
    this.opener = opener;
    lines = opener.lines;
    in = opener.openText(file);
    lines.start(in, 0);
  }

  /** Moves to the first record that starts at or after {@code from}, or to {@code to} or beyond. */
  protected void findRecord(long from, long to) throws IOException, BadRowException {
    // Start one byte early: if that byte is a newline, a line starts exactly at from.
    seek(Math.max(0, from - 1));
    if (from > 0) {
      lines.skipLine(to);
    }
  }

  /** Moves {@link #lines} to the next record, if there is one. */
  protected boolean nextRecord() throws IOException, BadRowException {
    return lines.next();
  }

  /** Whether the record counts, unlike a blank line or a comment. */
  protected boolean isRow() {
    return lines.textFrom() < textTo();
  }

  /** A file of text is one group. */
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
          throw BadInputException.changed(file + " has become shorter");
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

  /** Writes the record without a byte-order mark, and ends it with a newline alone. */
  public void copyTo(OutputStream out) throws IOException {
    out.write(lines.bytes(), lines.textFrom(), textTo() - lines.textFrom());
    out.write('\n');
  }

  /** See {@link RowSource#location}. */
  public RowLocation location() {
    return file.compressed()
        ? new RowLocation(file, RowLocation.Unit.LINE, lines.number())
        : new RowLocation(file, RowLocation.Unit.BYTE, lines.offset());
  }

  /**
   * See {@link RowSource#refuse}. Damage to a compressed file often garbles a line well before the
   * checksum that proves it. So this reads on for a while, and throws if it finds damage: the user
   * should mend the file, and not look for that line.
   */
  public BadInputException refuse(String message) throws IOException {
    byte[] buffer = new byte[64 << 10];
    int reads = file.compressed() ? DAMAGE_SEARCH_BYTES / buffer.length : 0;
    while (reads-- > 0 && in.readNBytes(buffer, 0, buffer.length) > 0) {
      opener.onProgress.run();
    }
    return new BadInputException(location().describe(opener, message));
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** Moves to an offset. A compressed file is read once from its top, so it never has to move. */
  protected final void seek(long offset) throws IOException {
    if (lines.position() != offset) {
      ((FSDataInputStream) in).seek(offset);
      lines.start(in, offset);
    }
  }

  private int textTo() {
    int to = lines.to();
    return to > lines.from() && lines.bytes()[to - 1] == '\r' ? to - 1 : to;
  }
}
