package io.weft.data.csv;

import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.format.TextRecords;
import io.weft.data.schema.BadRowException;
import java.io.IOException;

/**
 * Finds the records of a CSV file from any byte on, although a line break may lie inside quotes.
 *
 * <p>Whether a line break is inside quotes depends on all that came before it, but a cell with line
 * breaks has a limit on its size. So a reader looks back a little further than that limit and
 * follows the quotes from there. Only if that leaves a doubt does it look back further, at worst to
 * the top of the file.
 */
abstract class CsvRecords extends TextRecords {
  /**
   * A little more than the limit on a quoted cell, so that a wrong guess that a quote is open runs
   * into that limit.
   */
  private static final int LOOK_BACK_BYTES = QuoteState.MAX_CELL_BYTES + (8 << 10);

  final Dialect dialect;
  private long firstRow = -1;

  CsvRecords(InputFile file, FileOpener opener, Dialect dialect) throws IOException {
    super(file, opener);
    this.dialect = dialect;
  }

  /** Moves from the top of the file to its first row. Called once. */
  abstract void readHeader() throws IOException, BadRowException;

  @Override
  protected void findRecord(long from, long to) throws IOException, BadRowException {
    if (firstRow < 0) {
      readHeader();
      firstRow = lines.position();
    }
    for (long back = LOOK_BACK_BYTES; from - back > firstRow; back *= 4) {
      if (findByLookingBack(from - back, from, to)) {
        return;
      }
    }
    seek(firstRow);
    boolean hasMore = true;
    while (hasMore && lines.position() < from) {
      hasMore = nextRecord();
    }
  }

  /**
   * Moves to the first record at or after {@code from}, by following the quotes from {@code start}
   * under two guesses: that {@code start} lies outside quotes, and that it lies inside. The truth
   * is known once the guesses agree, or one breaks a rule of {@link QuoteState}.
   *
   * @return false if the truth is not known by {@code from}, or both guesses break a rule
   */
  private boolean findByLookingBack(long start, long from, long to)
      throws IOException, BadRowException {
    super.findRecord(start, to);
    QuoteState outside = new QuoteState(dialect);
    QuoteState inside =
        dialect.quoting() == Dialect.Quoting.NONE
            ? new QuoteState(dialect)
            : QuoteState.inside(dialect, lines.position());
    while (lines.position() < to) {
      QuoteState one = outside.isBroken() ? inside : outside;
      QuoteState other = inside.isBroken() ? outside : inside;
      if (one.isBroken() || (lines.position() >= from && one.isOpen() != other.isOpen())) {
        return false;
      }
      if ((lines.position() >= from && !one.isOpen()) || !lines.next()) {
        return true;
      }
      outside.feed(lines.bytes(), lines.from(), lines.to(), lines.offset());
      inside.feed(lines.bytes(), lines.from(), lines.to(), lines.offset());
    }
    return true;
  }
}
