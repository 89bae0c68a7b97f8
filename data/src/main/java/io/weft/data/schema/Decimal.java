package io.weft.data.schema;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import ch.randelshofer.fastdoubleparser.JavaFloatParser;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Decimal numbers as text, the same in every format. */
public final class Decimal {
  private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
  private static final int MOST_ZEROS = 400;
  private static final Pattern INFINITY = Pattern.compile("(?i)[-+]?inf(inity)?");

  private Decimal() {}

  /** The decimal number in the range, or NaN for anything else. */
  public static float parse(byte[] bytes, int from, int to) {
    double number = parseShort(bytes, from, to);
    return Double.isNaN(number) ? parseAny(bytes, from, to) : (float) number;
  }

  /** Like {@link #parse}, with a double's precision. */
  static double parseDouble(byte[] bytes, int from, int to) {
    double number = parseShort(bytes, from, to);
    if (!Double.isNaN(number) || !mayBeDecimal(bytes, from, to)) {
      return number;
    }
    try {
      return JavaDoubleParser.parseDouble(bytes, from, to - from);
    } catch (NumberFormatException e) {
      return Double.NaN;
    }
  }

  /** Whether the text is a whole number as Java prints one: no plus sign, and no leading zero. */
  static boolean isPlainWhole(byte[] bytes, int from, int to) {
    int first = from < to && bytes[from] == '-' ? from + 1 : from;
    int at = first + Swar.digits(Swar.within(bytes, first, to));
    while (at < to && isDigit(bytes[at])) {
      at++;
    }
    return at == to && first < to && (bytes[first] != '0' || to - from == 1);
  }

  public static boolean isInfinity(String word) {
    return INFINITY.matcher(word).matches();
  }

  /** A Java number, spelled as a text file would hold it. */
  public static String text(Number number) {
    if (number instanceof BigDecimal decimal) {
      // A huge exponent, which JSON allows, is not spelled out.
      return Math.abs(decimal.scale()) > MOST_ZEROS ? decimal.toString() : decimal.toPlainString();
    }
    boolean isFloating = number instanceof Double || number instanceof Float;
    return isFloating && Double.isFinite(number.doubleValue())
        ? canonical(number.toString())
        : number.toString();
  }

  /**
   * The standard spelling of a number that {@link #parse} accepts: with no plus sign, exponent or
   * needless zeros.
   */
  static String canonical(String number) {
    // A number that underflows, such as 1e-999999, would otherwise be spelled out with that many
    // zeros.
    return Double.parseDouble(number) == 0
        ? "0"
        : new BigDecimal(number).stripTrailingZeros().toPlainString();
  }

  public static boolean isDigit(byte b) {
    return b >= '0' && b <= '9';
  }

  /**
   * The library parses Java's literals, so this rules out NaN, Infinity, hexadecimal and a final f
   * or d.
   */
  private static boolean mayBeDecimal(byte[] bytes, int from, int to) {
    int first = from < to && (bytes[from] == '+' || bytes[from] == '-') ? from + 1 : from;
    return first < to
        && isDigitOrPoint(bytes[first])
        && isDigitOrPoint(bytes[to - 1])
        && (to - first == 1 || (bytes[first + 1] | 0x20) != 'x');
  }

  /**
   * Up to eight digits, or seven and a point, after any minus sign; NaN for anything else. A
   * fraction's digits and scale are both exact in a float, so their quotient rounds correctly to a
   * double, and from there to a float.
   */
  private static double parseShort(byte[] bytes, int from, int to) {
    if (from == to) {
      return Double.NaN;
    }
    // Signs cannot be predicted, so this is 1 or 0 with no branch.
    int minus = (((bytes[from] & 0xff) ^ '-') - 1) >>> 31;
    int length = to - from - minus;
    long word = Swar.within(bytes, from + minus, to);
    int whole = Swar.digits(word);
    if (whole == 0 || length > Long.BYTES) {
      return Double.NaN;
    }
    if (whole == length) {
      return (double) Swar.number(word, whole) * (1 - 2 * minus);
    }
    long beforePoint = (1L << (Byte.SIZE * whole)) - 1;
    long digits = (word & beforePoint) | ((word >>> Byte.SIZE) & ~beforePoint);
    return bytes[from + minus + whole] == '.' && Swar.digits(digits) == length - 1
        ? Swar.number(digits, length - 1) / POWERS_OF_TEN[length - 1 - whole] * (1 - 2 * minus)
        : Double.NaN;
  }

  private static float parseAny(byte[] bytes, int from, int to) {
    if (!mayBeDecimal(bytes, from, to)) {
      return Float.NaN;
    }
    try {
      return JavaFloatParser.parseFloat(bytes, from, to - from);
    } catch (NumberFormatException e) {
      return Float.NaN;
    }
  }

  private static boolean isDigitOrPoint(byte b) {
    return isDigit(b) || b == '.';
  }
}
