package io.weft.data.csv;

import static java.util.Objects.requireNonNull;

import io.weft.core.HumanReadable;
import io.weft.data.file.InputFile;
import io.weft.data.file.LineReader;
import io.weft.data.format.Columns;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.format.TableParser;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one CSV file of a table. Titles above the table, comments, empty rows and repeats of
 * the header are not rows, and are counted as skipped. For one thread.
 */
final class CsvRows extends CsvRecords implements RowSource {
  private final ReadContext context;
  private int width;
  private int titles;
  private int skipped;
  private final CsvRecord record;
  private @Nullable TableParser parser;
  private byte[] header = {};

  CsvRows(InputFile file, ReadContext context) throws IOException {
    super(file, context.opener(), context.layout().syntax(Dialect.class));
    this.context = context;
    width = context.layout().fileColumns().size();
    record = new CsvRecord(dialect);
  }

  @Override
  protected boolean nextRecord() throws IOException, BadRowException {
    return CsvRecord.next(lines, dialect);
  }

  @Override
  protected boolean isRow() {
    byte[] bytes = lines.bytes();
    int to = trimmedEnd();
    int from = lines.textFrom();
    int at = dialect.skipPadding(bytes, from, to);
    if (at < to && bytes[at] == '#') {
      record.split(lines);
      // With more cells than this it may be a damaged row, so it is reported as one. A job of
      // release 0.1.0 passed over it, and must find the same rows when it resumes.
      if (record.count() != width
          && (2 * record.count() <= Math.max(2, width) || context.layout().schema().firstRelease())
          && PreambleDetector.isComment(record.texts())) {
        skipped++;
        return false;
      }
    }
    if (at == to) {
      return false;
    }
    // A spreadsheet's empty row has only delimiters. Training skips it, but prediction keeps it as
    // a row.
    while (context.layout().labelled() && at < to && dialect.isDelimiter(bytes, at, to)) {
      at = dialect.skipPadding(bytes, at + dialect.delimiter().length, to);
    }
    // A repeat of the header is no row: files that were concatenated leave their headers in the
    // middle.
    boolean isRow = at < to && !Arrays.equals(bytes, from, to, header, 0, header.length);
    skipped += isRow ? 0 : 1;
    return isRow;
  }

  /** Every reader of a file passes its titles, but only that of its first range counts them. */
  @Override
  public void startRange(long from, long to) throws IOException {
    super.startRange(from, to);
    skipped = from == 0 ? titles : 0;
  }

  @Override
  public int takeSkippedLines() {
    int taken = skipped;
    skipped = 0;
    return taken;
  }

  @Override
  public void parse(Row into) throws IOException, BadRowException {
    record.split(lines);
    BadRowException fault = record.fault();
    if (fault != null) {
      throw fault;
    }
    if (record.count() != width) {
      String row = InputExcerpt.of(lines.bytes(), lines.from(), trimmedEnd());
      String cells = HumanReadable.count(record.count(), "cell");
      throw new BadRowException(
          row + " has " + cells + " where the table has " + HumanReadable.count(width, "column"),
          lines.bytes()[lines.textFrom()] == '#'
              ? "If it is a comment, remove it; if it is a row, give it a cell for each column"
              : "Give every row a cell for each column, and quote cells that hold the delimiter");
    }
    requireNonNull(parser).parse(record, into);
  }

  @Override
  public void forEachId(ObjIntConsumer<Cell> action) {
    requireNonNull(parser).forEachId(record, action);
  }

  @Override
  public List<@Nullable Object> ids() {
    return requireNonNull(parser).ids(record);
  }

  /** Moves past titles and the header, and checks that the file has the table's columns. */
  @Override
  void readHeader() throws IOException, BadRowException {
    List<String> widest = List.of();
    Set<String> known = Set.copyOf(context.layout().fileColumns());
    for (int others = 0; others <= PreambleDetector.MAX_LINES && nextRecord(); ) {
      record.split(lines);
      List<String> cells = record.texts();
      if ((dialect.header() && PreambleDetector.isHeader(cells, known))
          || !PreambleDetector.isTitle(cells, width, dialect)) {
        if (dialect.header()) {
          width = cells.size();
          header = Arrays.copyOfRange(lines.bytes(), lines.textFrom(), trimmedEnd());
        } else {
          lines.unread();
          checkWidth(cells);
        }
        List<String> names =
            dialect.header() ? PreambleDetector.names(cells) : context.layout().fileColumns();
        parser = new TableParser(file, names, dialect.mark(), context);
        return;
      }
      titles += PreambleDetector.isBlank(cells) ? 0 : 1;
      if (!PreambleDetector.isBlank(cells) && !PreambleDetector.isComment(cells)) {
        others++;
        widest = cells.size() > widest.size() ? cells : widest;
      }
    }
    if (!widest.isEmpty()) {
      throw Columns.disagree(file, widest, context.layout().fileColumns());
    }
  }

  /**
   * Refuses a file without a header if none of its first rows has the table's width. A single row
   * of another width is only a bad row.
   */
  private void checkWidth(List<String> first) throws IOException, BadRowException {
    if (first.size() == width) {
      return;
    }
    LineReader ahead = new LineReader(opener.onProgress);
    try (InputStream in = opener.openText(file)) {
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
            "this part has %s where the first has %s"
                .formatted(HumanReadable.count(first.size(), "column"), width),
            "Give all parts the same columns, or leave this one out of the input");
      }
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
