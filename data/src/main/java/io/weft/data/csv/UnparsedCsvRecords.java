package io.weft.data.csv;

import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.schema.BadRowException;
import java.io.IOException;

/**
 * The records of a CSV file for a user's program, whose own parser may have other rules than ours.
 * So nothing is refused, and only the header and empty lines are left out. A quote that is never
 * closed properly is taken for ordinary text, and its line for a whole record.
 */
final class UnparsedCsvRecords extends CsvRecords {
  /** Where the next range's first record starts. No record may run past it. */
  private long limit = Long.MAX_VALUE;

  UnparsedCsvRecords(InputFile file, FileOpener opener, Dialect dialect) throws IOException {
    super(file, opener, dialect);
  }

  /**
   * Stray quotes can mislead a reader that starts in the middle of a file. So this range ends
   * exactly where the next range's reader will start, even if that reader is misled, and no line is
   * lost or given twice. The file is refused if that place lies before this range's own start.
   */
  @Override
  public void startRange(long from, long to) throws IOException {
    limit = Long.MAX_VALUE;
    if (!file.compressed() && to < file.length()) {
      super.startRange(from, file.length());
      long start = lines.position();
      super.startRange(to, file.length());
      limit = lines.position();
      if (start > limit) {
        throw refuse("stray quotes leave it unclear where rows start. Give --format files.");
      }
    }
    super.startRange(from, limit == Long.MAX_VALUE ? to : limit);
  }

  @Override
  void readHeader() throws IOException, BadRowException {
    boolean isPending = dialect.header();
    while (isPending && nextRecord()) {
      isPending = !isRow();
    }
  }

  @Override
  protected boolean nextRecord() throws IOException, BadRowException {
    if (!lines.next()) {
      return false;
    }
    if (!CsvRecord.extendOverQuotes(lines, dialect) || lines.position() > limit) {
      lines.unread();
      return lines.next();
    }
    return true;
  }
}
