package io.weft.core.features;

import io.weft.api.ColumnType;
import java.util.List;
import java.util.Objects;

/**
 * One of a table's features. It is saved with a model.
 *
 * @param size how many of the first elements of a list or vector count as numbers of their own. The
 *     rest are sparse entries, as those of a map are
 * @param verbatim whether its text was declared as such, and so is neither trimmed nor respelled
 * @param optional whether some of the training files lacked it, so that later input may
 * @param values what the training rows' sample showed of them
 * @param categorical whether it holds categories, which follows from its type
 */
public record Column(
    String name,
    ColumnType type,
    int size,
    boolean verbatim,
    boolean optional,
    Values values,
    boolean categorical) {
  /** What a column's values are like, where that matters beyond its type. */
  public enum Values {
    USUAL,
    /** True and false, for which later input may have 1 and 0. */
    FLAGS,
    /** Hundreds of categories or whole numbers, so that some are likely to be rare. */
    MANY,
    /** Whole numbers with more digits than a double holds. */
    LONG_IDS
  }

  /** A model of format version 1 has no {@code values}. */
  public Column {
    values = Objects.requireNonNullElse(values, Values.USUAL);
  }

  public Column(
      String name, ColumnType type, int size, boolean verbatim, boolean optional, Values values) {
    this(
        name,
        type,
        size,
        verbatim,
        optional,
        values,
        type == ColumnType.CATEGORY || type == ColumnType.CATEGORY_LIST);
  }

  public Column(String name, ColumnType type) {
    this(name, type, 0, false, false, Values.USUAL);
  }

  /**
   * The first <em>field</em> of each column, and last the number of fields. A field is one of the
   * {@link #size} elements of a column that has any, and otherwise a whole column.
   */
  public static int[] firstFields(List<Column> columns) {
    int[] first = new int[columns.size() + 1];
    for (int i = 0; i < columns.size(); i++) {
      first[i + 1] = first[i] + Math.max(1, columns.get(i).size());
    }
    return first;
  }

  /** How many of the columns' fields are numbers. */
  public static int numbersIn(List<Column> columns) {
    return columns.stream()
        .filter(Column::hasNumbers)
        .mapToInt(column -> Math.max(1, column.size()))
        .sum();
  }

  /** Whether each of its fields is a number. */
  public boolean hasNumbers() {
    return type == ColumnType.NUMBER || type == ColumnType.TIME || size > 0;
  }

  /** Whether a model could learn its rows by heart through this column. */
  public boolean mayHaveRareValues() {
    return values == Values.MANY || values == Values.LONG_IDS;
  }

  public boolean isScalar() {
    return type == ColumnType.NUMBER || type == ColumnType.TIME || type == ColumnType.CATEGORY;
  }
}
