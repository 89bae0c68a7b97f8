package io.weft.data.format;

import io.weft.api.ColumnType;
import io.weft.core.features.Column;
import io.weft.data.schema.Cell;
import io.weft.data.schema.CellSyntax;
import io.weft.data.schema.Items;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** What the sampled cells of one column look like. For one thread. */
final class ColumnSample {
  /** The most elements of a list or vector that count as numbers of their own, unless all must. */
  private static final int MOST_FIELDS = 4096;

  /** A vector that is longer than this has fields only if a quarter of its elements are not 0. */
  private static final int SHORT_VECTOR = 64;

  /** More distinct values than a byte has are many, so pixels are not. */
  private static final int FEW_VALUES = 256;

  private static final Pattern DAY_OR_MONTH_FIRST =
      Pattern.compile("\\d\\d?[/-]\\d\\d?[/-]\\d{4}( .*)?");

  private final Cell item = new Cell(Cell.DecimalMark.POINT);
  private final Set<Double> distinct = new HashSet<>();

  /** The hashes of the first distinct words, whole numbers and items. */
  private final Set<Integer> seen = new HashSet<>();

  private boolean anyLongId;
  private int numbers;
  private int words;
  private int flags;
  private boolean allWhole = true;
  private boolean allTimes = true;
  private boolean allAmbiguousDates = true;

  // Of the cells that hold several items.
  private int nested;
  private boolean anyMalformed;
  private boolean anyHiveList;
  private boolean anyKeys;
  private boolean allItemsNumbers = true;
  private boolean anyFraction;
  private int longest;
  private long nonZeros;

  /** With {@code countsValues} it remembers the numbers, to tell whether they repeat. */
  void add(Cell cell, boolean countsValues) {
    if (cell.isMissingNumber()) {
      return;
    }
    if (cell.looksNested()) {
      words++;
      allTimes = false;
      addItems(cell);
      return;
    }
    String text = cell.text();
    anyLongId = anyLongId || cell.hasMoreDigitsThanADouble();
    remember(cell);
    cell.setText(text);
    double number = cell.number();
    if (!Double.isNaN(number) || CellSyntax.isNumber(text)) {
      numbers++;
      allTimes = false;
      allWhole &= number == Math.rint(number);
      if (countsValues) {
        distinct.add(number);
      }
    } else {
      words++;
      flags += Double.isNaN(cell.numberOrFlag()) ? 0 : 1;
      allTimes = allTimes && cell.time() != null;
      allAmbiguousDates = allAmbiguousDates && DAY_OR_MONTH_FIRST.matcher(text).matches();
    }
  }

  boolean isEmpty() {
    return numbers + words == 0;
  }

  /** Whether the cells are dates like 01/02/2024. */
  boolean hasAmbiguousDates() {
    return words > 0 && numbers + nested == 0 && allAmbiguousDates;
  }

  /** Whether there are cells, and all are true or false. */
  boolean hasOnlyFlags() {
    return flags > 0 && flags == numbers + words;
  }

  /** Row numbers are whole, and start again in each part, so only some need differ. */
  boolean looksLikeRowNumbers() {
    return words == 0 && allWhole && distinct.size() * FileHead.MAX_FILES >= numbers;
  }

  /**
   * A category if there are more words than numbers. On a tie it is a number, because a word among
   * numbers is an error, while a number taken for a category goes unnoticed.
   */
  ColumnType numberOrCategory() {
    return words > numbers ? ColumnType.CATEGORY : ColumnType.NUMBER;
  }

  /** The type of a column of text. */
  ColumnType type() {
    if (anyHiveList || (nested > 0 && nested == numbers + words && !anyMalformed)) {
      if (anyKeys && allItemsNumbers) {
        return ColumnType.MAP;
      }
      return !anyKeys && allItemsNumbers && anyFraction
          ? ColumnType.NUMBER_LIST
          : ColumnType.CATEGORY_LIST;
    }
    return words > 0 && allTimes ? ColumnType.TIME : numberOrCategory();
  }

  /** What the cells are like, in a column of this type. */
  Column.Values values(ColumnType type) {
    boolean hasKeys =
        type == ColumnType.CATEGORY
            || type == ColumnType.CATEGORY_LIST
            || (type == ColumnType.NUMBER && allWhole);
    if (!hasKeys) {
      return Column.Values.USUAL;
    }
    if (anyLongId && words == 0) {
      return Column.Values.LONG_IDS;
    }
    if (type == ColumnType.CATEGORY && hasOnlyFlags()) {
      return Column.Values.FLAGS;
    }
    return seen.size() > FEW_VALUES ? Column.Values.MANY : Column.Values.USUAL;
  }

  /** The {@linkplain Column#size size} of a list of numbers or a vector. */
  int fields(boolean all) {
    boolean isDense =
        longest <= SHORT_VECTOR
            || (longest <= MOST_FIELDS && 4 * nonZeros >= (long) longest * nested);
    return all ? Math.min(longest, Columns.MAX_COLUMNS) : isDense ? longest : 0;
  }

  private void remember(Cell value) {
    if (seen.size() <= FEW_VALUES) {
      seen.add(value.text().hashCode());
    }
  }

  private void addItems(Cell cell) {
    nested++;
    anyHiveList |= !cell.isTyped() && cell.text().indexOf('\002') >= 0;
    Items items = anyMalformed ? null : cell.items();
    if (items == null) {
      anyMalformed = true;
      return;
    }
    anyKeys |= items.hasKeys();
    longest = Math.max(longest, items.length());
    for (int i = 0; i < items.count(); i++) {
      items.value(i, item);
      if (!item.isMissingNumber()) {
        remember(item);
        allItemsNumbers &= item.isTyped();
        anyFraction = anyFraction || item.text().contains(".");
        nonZeros += item.number() == 0 ? 0 : 1;
      }
    }
  }
}
