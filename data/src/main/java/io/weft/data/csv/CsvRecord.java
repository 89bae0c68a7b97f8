package io.weft.data.csv;

import io.weft.data.file.LineReader;
import io.weft.data.format.Columns;
import io.weft.data.format.TableParser;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Cell;
import io.weft.data.schema.InputExcerpt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One record of CSV, split into cells that stay in the reader's buffer. For one thread. */
final class CsvRecord implements TableParser.Cells {
  private final Dialect dialect;

  private byte[] bytes = {};
  private byte[] unescaped = {};
  private int[] starts = new int[16];
  private int[] ends = new int[16];
  private boolean[] quoted = new boolean[16];
  private int count;
  private int from;
  private int to;
  private @Nullable BadRowException fault;

  CsvRecord(Dialect dialect) {
    this.dialect = dialect;
  }

  /** Moves the reader to its next record, which is one line unless quotes hold line breaks. */
  static boolean next(LineReader lines, Dialect dialect) throws IOException, BadRowException {
    if (!lines.next()) {
      return false;
    }
    if (!extendOverQuotes(lines, dialect)) {
      throw BadRowException.fatal(
          "a quote in the row that starts %s is not closed at the end of a cell, so later rows cannot be told apart"
              .formatted(InputExcerpt.of(lines.bytes(), lines.from(), lines.to())),
          "Close it, and write a quote inside quotes as \"\". A cell with line breaks may have 64"
              + " KiB");
    }
    return true;
  }

  /**
   * Adds lines to the current one until its quotes are closed. False if they never properly are.
   */
  static boolean extendOverQuotes(LineReader lines, Dialect dialect)
      throws IOException, BadRowException {
    QuoteState quotes = new QuoteState(dialect);
    quotes.feed(lines.bytes(), lines.from(), lines.to(), 0);
    for (boolean isFirst = true; quotes.isOpen() && !quotes.isBroken(); isFirst = false) {
      int length = lines.to() - lines.from() + 1;
      if (!lines.extend()) {
        // An unclosed quote in the file's last line swallows no other row, so that line is only a
        // bad row.
        return isFirst;
      }
      quotes.feed(lines.bytes(), lines.from() + length, lines.to(), length);
    }
    return !quotes.isBroken();
  }

  /** Splits the reader's record. Past the limit for columns, cells are only counted. */
  void split(LineReader lines) {
    bytes = lines.bytes();
    from = lines.textFrom();
    to = lines.to();
    count = 0;
    fault = null;
    for (int at = from; at <= to; at += dialect.delimiter().length) {
      int start = dialect.skipPadding(bytes, at, to);
      if (dialect.opensQuote(bytes, start, to)) {
        int close = dialect.closingQuote(bytes, start + 1, to);
        at = close == to ? to : dialect.cellEnd(bytes, close, to);
        if (fault == null && (close == to || dialect.skipPadding(bytes, close + 1, to) < at)) {
          fault = badQuotes(start, close, at);
        }
        add(start + 1, close, true);
      } else {
        at = dialect.cellEnd(bytes, start, to);
        int end = at;
        while (end > start && dialect.isPadding(bytes[end - 1])) {
          end--;
        }
        add(start, end, false);
      }
    }
  }

  int count() {
    return count;
  }

  /** What is wrong with the record's quotes, or null if nothing is. */
  @Nullable BadRowException fault() {
    return fault;
  }

  @Override
  public void get(int index, Cell into) {
    if (index >= count) {
      into.setText("");
    } else if (quoted[index]) {
      unescape(starts[index], ends[index], into);
    } else {
      into.setText(bytes, starts[index], ends[index]);
    }
  }

  /** An empty cell is null, unless it is quoted. */
  @Override
  public void getAsWritten(int index, Cell into) {
    if (index < count && quoted[index]) {
      get(index, into);
      return;
    }
    int start =
        index == 0 || index >= count
            ? from
            : dialect.cellEnd(bytes, ends[index - 1], to) + dialect.delimiter().length;
    int end = index >= count ? start : dialect.cellEnd(bytes, ends[index], to);
    while (end > start && index == count - 1 && bytes[end - 1] == '\r') {
      end--;
    }
    if (end > start) {
      into.setText(bytes, start, end);
    } else {
      into.setNull();
    }
  }

  /**
   * The cells as stripped text. Of a record with more than {@link Columns#MAX_COLUMNS}, only one
   * more than that are returned.
   */
  List<String> texts() {
    List<String> texts = new ArrayList<>();
    Cell cell = new Cell(Cell.DecimalMark.POINT);
    for (int index = 0; index < Math.min(count, Columns.MAX_COLUMNS + 1); index++) {
      get(index, cell);
      texts.add(cell.text().strip());
    }
    return texts;
  }

  private void unescape(int start, int end, Cell into) {
    if (unescaped.length < end - start) {
      unescaped = new byte[2 * (end - start)];
    }
    int length = 0;
    for (int at = start; at < end; at++) {
      unescaped[length++] = bytes[dialect.isEscape(bytes, at, end) ? ++at : at];
    }
    into.setText(unescaped, 0, length);
  }

  private void add(int start, int end, boolean isQuoted) {
    int index = count++;
    if (index > Columns.MAX_COLUMNS) {
      return;
    }
    if (index == starts.length) {
      starts = Arrays.copyOf(starts, 2 * index);
      ends = Arrays.copyOf(ends, 2 * index);
      quoted = Arrays.copyOf(quoted, 2 * index);
    }
    starts[index] = start;
    ends[index] = end;
    quoted[index] = isQuoted;
  }

  private BadRowException badQuotes(int start, int close, int end) {
    String cell = InputExcerpt.of(bytes, start, end) + " in column " + (count + 1);
    if (close == end) {
      return new BadRowException(cell + " has no closing quote", "Check that the file is whole");
    }
    return new BadRowException(
        cell + " has text after its closing quote",
        bytes[close - 1] == '\\'
            ? "The first rows do not escape quotes with a backslash, so write \\\" as \"\" (in"
                + " Spark, set the option escape to \")"
            : "Write a quote inside quotes as \"\"");
  }
}
