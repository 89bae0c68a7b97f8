package io.weft.data.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One cell, as a range of its reader's buffer, and the rules that make it missing, a number or a
 * category. Every format and the scorer go through here, so that they agree. For one thread.
 */
public final class Cell {
  /** Which characters may separate a number's whole part from its fraction. */
  public enum DecimalMark {
    POINT,
    /** A point, or a comma where that could not be separating thousands. */
    MOSTLY_POINT,
    /** A comma, or a point where that could not be separating thousands. */
    MOSTLY_COMMA
  }

  private static final byte[][] MISSING =
      Stream.of("?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "(null)", "\\n")
          .map(word -> word.getBytes(UTF_8))
          .toArray(byte[][]::new);
  private static final byte[] NONE = "none".getBytes(UTF_8);
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  private final DecimalMark mark;
  private byte[] scratch = new byte[32];
  private byte[] bytes = {};
  private int from;
  private int to;
  private boolean isTyped;
  private float typed;

  public Cell(DecimalMark mark) {
    this.mark = mark;
  }

  static long hash(int column, byte[] bytes, int from, int to) {
    return Hashing.murmur3_128(column).hashBytes(bytes, from, to - from).asLong();
  }

  /** Sets a number that needs no parsing, where a number is wanted. NaN is missing. */
  public void setNumber(float number) {
    isTyped = true;
    typed = number;
  }

  public void setText(String text) {
    byte[] encoded = text.getBytes(UTF_8);
    setText(encoded, 0, encoded.length);
  }

  public void setText(byte[] text, int start, int end) {
    isTyped = false;
    bytes = text;
    from = start;
    to = end;
  }

  /**
   * The cell's text. It is exactly as it was set, unless reading it as a number or a category has
   * since trimmed or normalized it.
   */
  public String text() {
    return isTyped ? Float.toString(typed) : new String(bytes, from, to - from, UTF_8);
  }

  /** A view of the text, until the next cell is set. */
  ByteBuffer view() {
    return ByteBuffer.wrap(bytes, from, to - from);
  }

  /** The cell and its column, for a message. */
  public String quote(@Nullable String column) {
    return (isTyped ? InputExcerpt.of(text()) : InputExcerpt.of(bytes, from, to))
        + InputExcerpt.inColumn(column);
  }

  /** Adds the cell as a feature, unless it is missing. */
  public void addTo(Row row, int place, Schema.Column column) throws BadRowException {
    if (!column.categorical()) {
      float value = number();
      if (Float.isFinite(value)) {
        row.add(place, place, value);
      } else if (!isMissingNumber()) {
        throw badNumber(value, column.name());
      }
    } else if (!isMissing()) {
      toCategory(column.name());
      row.add(place, hash(place, bytes, from, to), 1);
    }
  }

  /** The number, or NaN if the cell holds none. */
  public float number() {
    if (isTyped) {
      return typed;
    }
    trim();
    return mark == DecimalMark.POINT ? Decimal.parse(bytes, from, to) : numberWithEitherMark();
  }

  boolean isMissing() {
    if (isTyped) {
      return Float.isNaN(typed);
    }
    trim();
    for (byte[] word : MISSING) {
      if (equalsIgnoreCase(word)) {
        return true;
      }
    }
    return from == to;
  }

  /**
   * Whether the cell is missing, in a column of numbers. There Python's None counts as missing too;
   * among words it is often a real answer.
   */
  public boolean isMissingNumber() {
    return isMissing() || (!isTyped && equalsIgnoreCase(NONE));
  }

  /**
   * Normalizes a category that tools spell in several ways. True becomes true, and 7.0, as an
   * integer is written in a column with missing values, becomes 7.
   */
  void toCategory(@Nullable String column) throws BadRowException {
    if (!Utf8.isWellFormed(bytes, from, to - from)) {
      throw new BadRowException(quote(column) + " is not UTF-8 text", "Save the file as UTF-8");
    }
    if (equalsIgnoreCase(TRUE)) {
      setText(TRUE, 0, TRUE.length);
    } else if (equalsIgnoreCase(FALSE)) {
      setText(FALSE, 0, FALSE.length);
    } else {
      dropZeroFraction();
    }
  }

  /**
   * Whether the text is like 1,234 or 1.234, where {@code separator} could mark either a fraction
   * or thousands.
   */
  public boolean mayHaveThousands(char separator) {
    int first = from < to && (bytes[from] == '-' || bytes[from] == '+') ? from + 1 : from;
    int at = skipDigits(first);
    return at > first
        && at - first <= 3
        && bytes[first] != '0'
        && at == to - 4
        && bytes[at] == separator
        && skipDigits(at + 1) == to;
  }

  private BadRowException badNumber(float value, String column) {
    if (Float.isInfinite(value) || Decimal.isInfinity(text())) {
      return new BadRowException(
          quote(column) + " is infinite or too large for a 32-bit float",
          "Scale or clip it, or leave the cell empty");
    }
    boolean isAmbiguous =
        mark != DecimalMark.POINT && (mayHaveThousands(',') || mayHaveThousands('.'));
    return new BadRowException(
        quote(column) + (isAmbiguous ? " may be a fraction or thousands" : " is not a number"),
        "Write plain numbers such as -1234.5, or name the column in --categorical or --ignore");
  }

  private float numberWithEitherMark() {
    if (mayHaveThousands(mark == DecimalMark.MOSTLY_COMMA ? '.' : ',')) {
      return Float.NaN;
    }
    if (scratch.length < to - from) {
      scratch = new byte[to - from];
    }
    for (int at = from; at < to; at++) {
      scratch[at - from] = bytes[at] == ',' ? (byte) '.' : bytes[at];
    }
    return Decimal.parse(scratch, 0, to - from);
  }

  private void dropZeroFraction() {
    int point = to - 1;
    while (point > from && bytes[point] == '0') {
      point--;
    }
    if (point < to - 1 && bytes[point] == '.') {
      int first = bytes[from] == '-' ? from + 1 : from;
      if (first < point && skipDigits(first) == point) {
        to = point;
      }
    }
  }

  private int skipDigits(int start) {
    int at = start;
    while (at < to && Decimal.isDigit(bytes[at])) {
      at++;
    }
    return at;
  }

  private boolean equalsIgnoreCase(byte[] lowerCase) {
    if (to - from != lowerCase.length) {
      return false;
    }
    for (int i = 0; i < lowerCase.length; i++) {
      if (Ascii.toLowerCase((char) bytes[from + i]) != lowerCase[i]) {
        return false;
      }
    }
    return true;
  }

  private void trim() {
    while (from < to && isSpace(bytes[from])) {
      from++;
    }
    while (from < to && isSpace(bytes[to - 1])) {
      to--;
    }
  }

  private static boolean isSpace(byte b) {
    return b == ' ' || b == '\t' || b == '\r' || b == '\n';
  }
}
