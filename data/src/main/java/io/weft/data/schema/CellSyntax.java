package io.weft.data.schema;

import java.util.List;
import java.util.regex.Pattern;

/**
 * Says whether a sampled cell looks like a number. It accepts more than the parser does, so that a
 * column of values such as $3 counts as numeric and fails with an error, and does not silently
 * become categories.
 */
public final class CellSyntax {
  private static final int MAX_NUMBER_CHARS = 64;
  private static final Pattern NUMBER =
      Pattern.compile(
          "(?=.*\\d)[-+\u2212(]?\\p{Sc}?\\h?[-\u2212]?"
              + "(\\d{1,3}([,.'\u2019_\\h]\\d{3})+|\\d{1,2}(,\\d\\d)+,\\d{3}|\\d*)([.,]\\d*)?"
              + "([eE][-+]?\\d+)?\\h?[%\\p{Sc}]?[-)]?");

  private CellSyntax() {}

  /** Whether the text is a number, plain or formatted as in 1,234 or 12,5 or $3 or 5%. */
  public static boolean isNumber(String text) {
    return text.length() <= MAX_NUMBER_CHARS
        && (NUMBER.matcher(text.strip()).matches() || Decimal.isInfinity(text.strip()));
  }

  /** Whether the text is neither a number nor missing. */
  public static boolean isWord(String text) {
    Cell cell = new Cell(Cell.DecimalMark.POINT);
    cell.setText(text);
    return !cell.isMissingNumber() && !isNumber(text);
  }

  /** Whether there is a number among the cells, and at least as many numbers as words. */
  public static boolean areNumbers(List<String> cells) {
    long numbers = cells.stream().filter(CellSyntax::isNumber).count();
    return numbers > 0 && numbers >= cells.stream().filter(CellSyntax::isWord).count();
  }
}
