package io.weft.data.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import io.weft.core.features.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One cell: a typed value, or a range of its reader's buffer of text. It gives the value as a
 * number, a time or a category, and says whether it is missing. Every format and the scorer go
 * through here, so that they agree. For one thread.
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

  private enum Kind {
    TEXT,
    WHOLE,
    DOUBLE,
    FLOAT,
    BOOLEAN,
    DECIMAL,
    TIME,
    ITEMS
  }

  /** Tells a null from an empty text. */
  private static final byte[] NULL = {};

  private static final byte[] NONE = "none".getBytes(UTF_8);
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  /** From here on a double cannot hold every whole number. */
  private static final double INEXACT = 0x1p53;

  private final DecimalMark mark;
  private final @Nullable MissingValues missing;
  private byte[] scratch = new byte[32];
  private Kind kind = Kind.TEXT;
  private byte[] bytes = {};
  private int from;
  private int to;
  private long whole;
  private double real;

  /** A {@link BigDecimal}, a {@link Time} or {@link Items}, as {@link #kind} says. */
  private Object object = "";

  public Cell(DecimalMark mark) {
    this(mark, null);
  }

  /** {@code missing} is as in {@link Schema}. */
  public Cell(DecimalMark mark, @Nullable List<String> missing) {
    this.mark = mark;
    this.missing = missing == null ? null : new MissingValues(missing);
  }

  public void setNull() {
    setText(NULL, 0, 0);
  }

  public void setWhole(long number) {
    kind = Kind.WHOLE;
    whole = number;
  }

  /** NaN is missing. */
  public void setDouble(double number) {
    kind = Kind.DOUBLE;
    real = number;
  }

  public void setFloat(float number) {
    kind = Kind.FLOAT;
    real = number;
  }

  public void setBoolean(boolean value) {
    kind = Kind.BOOLEAN;
    whole = value ? 1 : 0;
  }

  public void setItems(Items items) {
    set(Kind.ITEMS, items);
  }

  /** Sets a value of any of the classes that {@code Scorer} takes, or a {@link Time}. */
  public void setObject(@Nullable Object value) {
    Object known = value instanceof TemporalAccessor temporal ? Time.of(temporal) : value;
    if (known == null) {
      setNull();
    } else if (known instanceof Time) {
      set(Kind.TIME, known);
    } else if (known instanceof Number number) {
      setNumber(number);
    } else if (known instanceof Boolean flag) {
      setBoolean(flag);
    } else if (known instanceof byte[] text) {
      setText(text, 0, text.length);
    } else if (known instanceof java.util.Date date) {
      // JDBC's dates and times of day have no instant, and print as ISO 8601.
      setObject(
          known.toString().length() <= "2024-02-29".length() ? known.toString() : date.toInstant());
    } else {
      Items items = ObjectItems.of(known);
      if (items == null) {
        setText(known.toString());
      } else {
        setItems(items);
      }
    }
  }

  public void setText(String text) {
    byte[] encoded = text.getBytes(UTF_8);
    setText(encoded, 0, encoded.length);
  }

  public void setText(byte[] text, int start, int end) {
    kind = Kind.TEXT;
    bytes = text;
    from = start;
    to = end;
  }

  /**
   * The cell as a file of text would hold it. Text is exactly as it was set, unless reading it as a
   * number or a category has since trimmed or normalized it.
   */
  public String text() {
    return switch (kind) {
      case TEXT -> new String(bytes, from, to - from, UTF_8);
      case WHOLE -> Long.toString(whole);
      case DOUBLE -> Decimal.text(real);
      case FLOAT -> Decimal.text((float) real);
      case BOOLEAN -> Boolean.toString(whole == 1);
      case DECIMAL -> Decimal.text((BigDecimal) object);
      case TIME -> object.toString();
      case ITEMS -> ObjectItems.textOf((Items) object);
    };
  }

  /**
   * The value as it was set, in a class that {@link #setObject} takes. Text that is not UTF-8 stays
   * bytes, and items become their text.
   */
  public @Nullable Object toObject() {
    return switch (kind) {
      case TEXT ->
          bytes == NULL
              ? null
              : Utf8.isWellFormed(bytes, from, to - from)
                  ? text()
                  : Arrays.copyOfRange(bytes, from, to);
      case WHOLE -> whole;
      case DOUBLE -> real;
      case FLOAT -> (float) real;
      case BOOLEAN -> whole == 1;
      case DECIMAL, TIME -> object;
      case ITEMS -> text();
    };
  }

  /** A value of {@link #toObject}, as a file of text would hold it. */
  public static byte[] bytesOf(Object value) {
    return value instanceof byte[] bytes
        ? bytes
        : (value instanceof Number number ? Decimal.text(number) : value.toString())
            .getBytes(UTF_8);
  }

  /** The cell and its column, for a message. */
  public String quote(@Nullable String column) {
    return (kind == Kind.TEXT ? InputExcerpt.of(bytes, from, to) : InputExcerpt.of(text()))
        + InputExcerpt.inColumn(column);
  }

  /** The number, or NaN if the cell holds none. A time is its seconds, and true is 1. */
  public double number() {
    double number = storedNumber();
    return isMissingValue(number) ? Double.NaN : number;
  }

  /** Like {@link #number}, but the text true is 1 and false is 0. */
  public double numberOrFlag() {
    double number = number();
    return kind != Kind.TEXT || !Double.isNaN(number)
        ? number
        : equalsIgnoreCase(TRUE) ? 1 : equalsIgnoreCase(FALSE) ? 0 : number;
  }

  /**
   * Like {@link #numberOrFlag}, but rounded once, to a float. Rounding a double again can end on
   * the float beside it.
   */
  public float asFloat() {
    double number = numberOrFlag();
    if (kind == Kind.WHOLE) {
      return (float) whole;
    }
    // Only a double that lies halfway between two floats can have been rounded the wrong way.
    float rounded = (float) number;
    boolean isHalfway =
        number != rounded && number == (rounded + (double) Math.nextAfter(rounded, number)) / 2;
    return isHalfway && (kind == Kind.TEXT || kind == Kind.DECIMAL)
        ? Float.parseFloat(text().replace(',', '.'))
        : rounded;
  }

  /**
   * Whether the cell is missing, in a column of numbers. There Python's None counts as missing too;
   * among words it is often a real answer.
   */
  public boolean isMissingNumber() {
    return isMissing(false)
        || (kind == Kind.TEXT
            && (missing == null ? equalsIgnoreCase(NONE) : isMissingValue(parse())));
  }

  /** Null if the cell holds no time. */
  public @Nullable Time time() {
    return kind == Kind.TIME
        ? (Time) object
        : kind == Kind.TEXT ? Time.parse(text().strip()) : null;
  }

  /**
   * The items of a list, map or vector, which may be written as text. Null if that is malformed.
   */
  public @Nullable Items items() {
    return kind == Kind.ITEMS ? (Items) object : ObjectItems.parse(text());
  }

  /** Whether the cell has {@link #items}, or looks as if it did. */
  public boolean looksNested() {
    return kind == Kind.ITEMS || (kind == Kind.TEXT && ObjectItems.looksNested(text()));
  }

  /** Whether the cell holds a typed value, and not text. */
  public boolean isTyped() {
    return kind != Kind.TEXT;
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

  /** Whether the cell is a whole number that a double would round. */
  public boolean hasMoreDigitsThanADouble() {
    double number = number();
    return Math.abs(number) >= INEXACT
        && Math.abs(number) <= 0x1p64
        && !isRoundedWhole()
        && exact(number) != new BigDecimal(number).longValue();
  }

  /** Whether the cell is a floating-point number that is too large to have all its digits. */
  boolean isRoundedWhole() {
    boolean isFloating =
        kind == Kind.DOUBLE
            || kind == Kind.FLOAT
            || (kind == Kind.TEXT && to - from > 2 && skipDigits(from + 1) <= from + 2);
    return isFloating && Math.abs(number()) >= INEXACT;
  }

  /** The low 64 bits of the exact value of a whole {@code number} that {@link #number} gave. */
  long exact(double number) {
    if (kind == Kind.WHOLE) {
      return whole;
    }
    if (Math.abs(number) < INEXACT) {
      return (long) number;
    }
    return (kind == Kind.TEXT
            ? new BigDecimal(text().replace(',', '.'))
            : kind == Kind.DECIMAL ? (BigDecimal) object : new BigDecimal(number))
        .longValue();
  }

  /** In {@code verbatim} text only an empty cell and the texts of {@code --missing} are missing. */
  boolean isMissing(boolean verbatim) {
    if (kind != Kind.TEXT) {
      return kind != Kind.ITEMS && Double.isNaN(number());
    }
    if (!verbatim) {
      trim();
    }
    if (missing != null || verbatim) {
      return from == to || isNamedMissing();
    }
    return from == to || UsualMissingWords.has(bytes, from, to);
  }

  /** The cell's key as a category of the column at a place. */
  long categoryKey(KeyScheme scheme, int place, Column column) throws BadRowException {
    if (kind == Kind.WHOLE && scheme == KeyScheme.NAME) {
      return whole;
    }
    if (kind != Kind.TEXT || !column.verbatim()) {
      toCategory(column.name());
    }
    return scheme.ofCategory(place, bytes, from, to);
  }

  /** A view of the text, until the next cell is set. A typed value becomes its text. */
  ByteBuffer view() {
    if (kind != Kind.TEXT) {
      setText(text());
    }
    return ByteBuffer.wrap(bytes, from, to - from);
  }

  /**
   * Normalizes a category that tools spell in several ways. True becomes true, and 7.0, as an
   * integer is written in a column with missing values, becomes 7.
   */
  void toCategory(@Nullable String column) throws BadRowException {
    if (kind != Kind.TEXT) {
      setText(text());
    }
    if (!Swar.isAscii(bytes, from, to) && !Utf8.isWellFormed(bytes, from, to - from)) {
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

  /** Why a cell that is not missing is no number that a model can take. */
  BadRowException badNumber(double value, String column) {
    if (!Double.isNaN(value) || Decimal.isInfinity(text())) {
      return new BadRowException(
          quote(column) + " is infinite or too large for a 32-bit float",
          "Scale or clip it, or leave the cell empty");
    }
    boolean isAmbiguous =
        mark != DecimalMark.POINT && (mayHaveThousands(',') || mayHaveThousands('.'));
    return new BadRowException(
        quote(column) + (isAmbiguous ? " may be a fraction or thousands" : " is not a number"),
        "Write plain numbers such as -1234.5, or train with the column in --categorical or"
            + " --ignore");
  }

  private void set(Kind of, Object value) {
    kind = of;
    object = value;
  }

  private void setNumber(Number number) {
    if (number instanceof BigDecimal || number instanceof BigInteger) {
      set(Kind.DECIMAL, number instanceof BigInteger digits ? new BigDecimal(digits) : number);
    } else if (number instanceof Float) {
      setFloat(number.floatValue());
    } else if (number instanceof Long
        || number instanceof Integer
        || number instanceof Short
        || number instanceof Byte) {
      setWhole(number.longValue());
    } else {
      setDouble(number.doubleValue());
    }
  }

  private double storedNumber() {
    return switch (kind) {
      case TEXT -> parse();
      case WHOLE, BOOLEAN -> (double) whole;
      case DOUBLE, FLOAT -> real;
      case DECIMAL -> ((BigDecimal) object).doubleValue();
      case TIME -> ((Time) object).number();
      case ITEMS -> Double.NaN;
    };
  }

  private boolean isMissingValue(double number) {
    return missing != null
        && kind != Kind.BOOLEAN
        && kind != Kind.TIME
        && missing.hasNumber(number, kind == Kind.FLOAT);
  }

  private double parse() {
    trim();
    if (isNamedMissing()) {
      return Double.NaN;
    }
    if (mark == DecimalMark.POINT) {
      return Decimal.parseDouble(bytes, from, to);
    }
    if (mayHaveThousands(mark == DecimalMark.MOSTLY_COMMA ? '.' : ',')) {
      return Double.NaN;
    }
    if (scratch.length < to - from) {
      scratch = new byte[to - from];
    }
    for (int at = from; at < to; at++) {
      scratch[at - from] = bytes[at] == ',' ? (byte) '.' : bytes[at];
    }
    return Decimal.parseDouble(scratch, 0, to - from);
  }

  private boolean isNamedMissing() {
    return missing != null && missing.hasText(bytes, from, to);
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
    return equalsIgnoreCase(bytes, from, to, lowerCase);
  }

  static boolean equalsIgnoreCase(byte[] bytes, int from, int to, byte[] lowerCase) {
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
    return b <= ' ' && (b == ' ' || b == '\t' || b == '\r' || b == '\n');
  }
}
