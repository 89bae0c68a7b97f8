package io.weft.data.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.data.file.LineReader;
import io.weft.data.schema.Cell;
import java.util.Arrays;

/**
 * How a CSV file is punctuated. The code that finds records and the code that splits them into
 * cells both use the methods here, so they cannot disagree on where a quoted cell ends.
 *
 * @param delimiter in UTF-8
 * @param startsWithNumber whether the first column is numeric, so that a lone word there is a title
 */
record Dialect(
    byte[] delimiter,
    Quoting quoting,
    Cell.DecimalMark mark,
    boolean header,
    boolean startsWithNumber) {

  /** How a quoted cell holds a quote. */
  enum Quoting {
    /** As {@code ""}. */
    DOUBLED,
    /** Also as {@code \"}, and a backslash as {@code \\}: Spark's default. */
    BACKSLASH,
    /** No cell is quoted: Hive's text. */
    NONE
  }

  /** A dialect with a header, for a first look at a file. */
  static Dialect of(String delimiter, Quoting quoting) {
    return new Dialect(
        delimiter.getBytes(UTF_8),
        delimiter.equals("\001") ? Quoting.NONE : quoting,
        delimiter.equals(";") ? Cell.DecimalMark.MOSTLY_POINT : Cell.DecimalMark.POINT,
        true,
        false);
  }

  boolean opensQuote(byte[] bytes, int at, int to) {
    return at < to && bytes[at] == '"' && quoting != Quoting.NONE;
  }

  /** Whether, inside quotes, the byte at {@code at} escapes the next one, as in {@code ""}. */
  boolean isEscape(byte[] bytes, int at, int to) {
    if (at + 1 >= to) {
      return false;
    }
    return bytes[at] == '\\'
        ? quoting == Quoting.BACKSLASH && (bytes[at + 1] == '"' || bytes[at + 1] == '\\')
        : bytes[at] == '"' && bytes[at + 1] == '"';
  }

  /**
   * The index of the quote that closes a cell, given that {@code from} is inside it; {@code to} if
   * there is none.
   */
  int closingQuote(byte[] bytes, int from, int to) {
    for (int at = from; at < to; at++) {
      if (bytes[at] == '"' || bytes[at] == '\\') {
        if (isEscape(bytes, at, to)) {
          at++;
        } else if (bytes[at] == '"') {
          return at;
        }
      }
    }
    return to;
  }

  /** The index of the next delimiter, or {@code to} if there is none. */
  int cellEnd(byte[] bytes, int from, int to) {
    int at = LineReader.find(bytes, from, to, delimiter[0]);
    while (delimiter.length > 1 && at < to && !isDelimiter(bytes, at, to)) {
      at = LineReader.find(bytes, at + 1, to, delimiter[0]);
    }
    return at;
  }

  boolean isDelimiter(byte[] bytes, int at, int to) {
    return bytes[at] == delimiter[0]
        && (delimiter.length == 1
            || Arrays.equals(
                bytes, at, Math.min(to, at + delimiter.length), delimiter, 0, delimiter.length));
  }

  int skipPadding(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && isPadding(bytes[at])) {
      at++;
    }
    return at;
  }

  boolean isPadding(byte b) {
    return b <= ' ' && b != delimiter[0] && (b == ' ' || b == '\t' || b == '\r');
  }
}
