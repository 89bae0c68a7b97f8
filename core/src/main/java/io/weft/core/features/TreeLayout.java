package io.weft.core.features;

import io.weft.api.ColumnType;
import java.util.BitSet;
import java.util.List;

/**
 * Where a table's features lie in the matrix of a tree model. The fields come first, in order: a
 * number as it is, and a category as its index among the field's categories. After them each field
 * in turn has its extras: a time's hour and day of the week; a whole number's index among its
 * categories; or one feature for each of a list's items, a map's keys or a vector's indices.
 * Immutable.
 */
public final class TreeLayout {
  /** A category that fewer rows have is left out, since a tree would learn those rows by heart. */
  static final int LEAST_COUNT = 30;

  private static final int MOST_CATEGORIES = 2000;

  private final int[] extras;
  private final BitSet categorical = new BitSet();

  /** {@code made} is empty for a model that has only its fields. */
  TreeLayout(List<Column> columns, List<Recipe.Field> made, List<List<String>> categories) {
    int[] first = Column.firstFields(columns);
    int fields = first[columns.size()];
    extras = new int[fields + 1];
    extras[0] = fields;
    for (int place = 0; place < columns.size(); place++) {
      ColumnType type = columns.get(place).type();
      for (int field = first[place]; field < first[place + 1]; field++) {
        int count =
            made.isEmpty()
                ? 0
                : switch (type) {
                  case CATEGORY -> 0;
                  case TIME -> made.get(field).features().contains(Recipe.Kind.HOUR) ? 2 : 0;
                  case NUMBER -> Math.min(1, categories.get(field).size());
                  case CATEGORY_LIST, NUMBER_LIST, MAP, VECTOR -> categories.get(field).size();
                };
        extras[field + 1] = extras[field] + count;
        if (type == ColumnType.CATEGORY || (type == ColumnType.NUMBER && count > 0)) {
          categorical.set(type == ColumnType.CATEGORY ? field : extras[field]);
        }
      }
    }
  }

  public static TreeLayout of(List<Column> columns, Encoding encoding) {
    Recipe recipe = encoding.recipe();
    return new TreeLayout(
        columns, recipe == null ? List.of() : recipe.fields(), encoding.categories());
  }

  static int mostCategories(Recipe.Field field) {
    return field.features().contains(Recipe.Kind.CATEGORY)
            || field.features().contains(Recipe.Kind.ENTRIES)
        ? MOST_CATEGORIES
        : 0;
  }

  public int width() {
    return extras[extras.length - 1];
  }

  /** The feature that is a field's first extra. */
  public int extrasOf(int field) {
    return extras[field];
  }

  /** Whether a feature's values are the indexes of categories. */
  public boolean isCategorical(int feature) {
    return categorical.get(feature);
  }
}
