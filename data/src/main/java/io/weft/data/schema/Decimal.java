package io.weft.data.schema;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import ch.randelshofer.fastdoubleparser.JavaFloatParser;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Decimal numbers as text, the same in every format. */
public final class Decimal {
  private static final int EXACT_DIGITS = 7;
  private static final int MOST_ZEROS = 400;
  private static final Pattern INFINITY = Pattern.compile("(?i)[-+]?inf(inity)?");

  private Decimal() {}

  /** The decimal number in the range, or NaN for anything else. */
  public static float parse(byte[] bytes, int from, int to) {
    if (to - from > EXACT_DIGITS) {
      return parseAny(bytes, from, to);
    }
    // Digits and scale are both exact in a float, so one division rounds correctly.
    int digits = 0;
    int scale = 0;
    for (int at = from; at < to; at++) {
      if (isDigit(bytes[at])) {
        digits = digits * 10 + (bytes[at] - '0');
        scale *= 10;
      } else if (bytes[at] == '.' && scale == 0 && at > from) {
        scale = 1;
      } else {
        return parseAny(bytes, from, to);
      }
    }
    return from == to ? Float.NaN : scale == 0 ? (float) digits : (float) digits / (float) scale;
  }

  /** Like {@link #parse}, with a double's precision. */
  static double parseDouble(byte[] bytes, int from, int to) {
    if (from == to || !mayBeDecimal(bytes, from, to)) {
      return Double.NaN;
    }
    if (to - from <= EXACT_DIGITS && isPlainWhole(bytes, from, to)) {
      return parse(bytes, from, to);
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
    int at = first;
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
    int first = bytes[from] == '+' || bytes[from] == '-' ? from + 1 : from;
    return first < to
        && isDigitOrPoint(bytes[first])
        && isDigitOrPoint(bytes[to - 1])
        && (to - first == 1 || (bytes[first + 1] | 0x20) != 'x');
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
