package io.weft.data.csv;

import static java.util.Objects.requireNonNull;

import io.weft.data.file.BadInputException;
import io.weft.data.file.InputFile;
import io.weft.data.file.LineReader;
import io.weft.data.format.Columns;
import io.weft.data.format.ReadContext;
import io.weft.data.format.TableParser;
import io.weft.data.format.TextRecords;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV file, from any byte on. */
public final class CsvRows extends TextRecords {
  /** Enough for a quote that is only supposed to be open to pass its limit. */
  private static final int LOOK_BACK_BYTES = QuoteState.MAX_CELL_BYTES + (8 << 10);

  private final Dialect dialect;
  private final int width;
  private final CsvRecord record;
  private @Nullable TableParser parser;
  private byte[] header = {};
  private long firstRow = -1;

  public CsvRows(InputFile file, ReadContext context) throws IOException {
    super(file, context);
    dialect = context.layout.dialect();
    width = context.layout.fileColumns().size();
    record = new CsvRecord(dialect);
  }

  @Override
  public void findRecord(long from, long to) throws IOException, BadRowException {
    if (firstRow < 0) {
      readTop();
      firstRow = lines.position();
    }
    for (long back = LOOK_BACK_BYTES; from - back > firstRow; back *= 4) {
      if (findWithoutHistory(from - back, from, to)) {
        return;
      }
    }
    seek(firstRow);
    skipRecords(from);
  }

  @Override
  public boolean nextRecord() throws IOException, BadRowException {
    return CsvRecord.next(lines, dialect);
  }

  @Override
  public boolean isRow() {
    byte[] bytes = lines.bytes();
    int to = trimmedEnd();
    int from = LineReader.skipByteOrderMark(bytes, lines.from(), to);
    int at = dialect.skipPadding(bytes, from, to);
    if (at < to && bytes[at] == '#') {
      record.split(lines);
      if (record.count() != width && PreambleDetector.isComment(record.texts())) {
        return false;
      }
    }
    // A spreadsheet's empty row has only delimiters. To a prediction it is a row like any other.
    while (context.layout.labelled() && at < to && bytes[at] == dialect.delimiter()) {
      at = dialect.skipPadding(bytes, at + 1, to);
    }
    // Parts that were joined into one file leave their headers in it.
    return at < to && !Arrays.equals(bytes, from, to, header, 0, header.length);
  }

  @Override
  public void parse(Row into) throws IOException, BadRowException {
    record.split(lines);
    BadRowException fault = record.fault();
    if (fault != null) {
      throw fault;
    }
    if (record.count() != width) {
      throw new BadRowException(
          InputExcerpt.of(lines.bytes(), lines.from(), trimmedEnd())
              + " has "
              + InputExcerpt.count(record.count(), "cell")
              + " where the table has "
              + InputExcerpt.count(width, "column"),
          "Give every row a cell for each column, and quote cells that hold the delimiter");
    }
    requireNonNull(parser).parse(record, into);
  }

  @Override
  public List<String> ids() throws IOException {
    return requireNonNull(parser).ids(record);
  }

  /** Moves past titles and the header, and checks that the file has the table's columns. */
  private void readTop() throws IOException, BadRowException {
    List<String> widest = List.of();
    for (int titles = 0; titles <= PreambleDetector.MAX_LINES && nextRecord(); ) {
      record.split(lines);
      List<String> cells = record.texts();
      if (!PreambleDetector.isTitle(cells, width, dialect)) {
        if (dialect.header()) {
          takeHeader(cells);
        } else {
          lines.unread();
          checkWidth(cells);
          parser = new TableParser(file, context.layout.fileColumns(), context);
        }
        return;
      }
      if (!PreambleDetector.isBlank(cells) && !PreambleDetector.isComment(cells)) {
        titles++;
        widest = cells.size() > widest.size() ? cells : widest;
      }
    }
    if (!widest.isEmpty()) {
      throw Columns.disagree(file, widest, context.layout.fileColumns());
    }
  }

  private void takeHeader(List<String> cells) throws BadInputException {
    int to = trimmedEnd();
    header =
        Arrays.copyOfRange(
            lines.bytes(), LineReader.skipByteOrderMark(lines.bytes(), lines.from(), to), to);
    parser = new TableParser(file, PreambleDetector.names(cells), context);
  }

  /** One odd row is a bad row. A part whose first rows all have another width is another table. */
  private void checkWidth(List<String> first) throws IOException, BadRowException {
    if (first.size() == width) {
      return;
    }
    LineReader ahead = new LineReader(context.onProgress);
    try (InputStream in = context.openText(file)) {
      ahead.start(in, 0);
      int alike = 0;
      while (ahead.count() < 2 * PreambleDetector.MAX_LINES && CsvRecord.next(ahead, dialect)) {
        record.split(ahead);
        if (record.count() == width) {
          return;
        }
        alike += record.count() == first.size() ? 1 : 0;
      }
      if (alike > 1) {
        throw BadRowException.fatal(
            "this part has "
                + InputExcerpt.count(first.size(), "column")
                + " where the first has "
                + width,
            "Give all parts the same columns, or leave this one out of the input");
      }
    }
  }

  /**
   * Follows the quotes from {@code start} twice, supposing that it lies outside quotes and inside.
   * Once both agree, or one breaks a rule that would fail the job, the truth is known.
   *
   * @return false if that has not happened by {@code from}, or the truth seems to break a rule
   */
  private boolean findWithoutHistory(long start, long from, long to)
      throws IOException, BadRowException {
    findLine(start, to);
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

  private void skipRecords(long limit) throws IOException, BadRowException {
    boolean hasMore = true;
    while (hasMore && lines.position() < limit) {
      hasMore = nextRecord();
    }
  }

  private int trimmedEnd() {
    int to = lines.to();
    while (to > lines.from() && dialect.isPadding(lines.bytes()[to - 1])) {
      to--;
    }
    return to;
  }
}
