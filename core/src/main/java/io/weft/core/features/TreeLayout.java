package io.weft.core.features;

import io.weft.api.ColumnType;
import java.util.List;

/**
 * Where a table's features lie in the matrix of a tree model. The fields come first, in order: a
 * number as it is, and a category as its index among the field's categories. After them each field
 * in turn has its extras: a time's hour and day of the week, or one feature for each of the field's
 * categories if those are exact values, a list's items or a map's keys. Immutable.
 */
public final class TreeLayout {
  /** A category that fewer rows have is left out, since no tree could learn from it. */
  static final int LEAST_COUNT = Integer.getInteger("least", 10);

  private static final int MOST_CATEGORIES = Integer.getInteger("most", 2000);

  private final int[] extras;
  private final boolean[] categorical;

  /** {@code made} is empty for a model that has only its fields. */
  TreeLayout(List<Column> columns, List<Recipe.Field> made, List<List<String>> categories) {
    int[] first = Column.firstFields(columns);
    int fields = first[columns.size()];
    extras = new int[fields + 1];
    categorical = new boolean[fields];
    extras[0] = fields;
    for (int place = 0; place < columns.size(); place++) {
      for (int field = first[place]; field < first[place + 1]; field++) {
        categorical[field] = columns.get(place).type() == ColumnType.CATEGORY;
        int count = 0;
        if (!made.isEmpty() && !categorical[field]) {
          count =
              made.get(field).features().contains(Recipe.Kind.HOUR)
                  ? 2
                  : categories.get(field).size();
        }
        extras[field + 1] = extras[field] + count;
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
    return extras[categorical.length];
  }

  /** The feature that is a field's first extra. */
  public int extrasOf(int field) {
    return extras[field];
  }

  /** Whether a feature's values are the indexes of categories. */
  public boolean isCategorical(int feature) {
    return feature < categorical.length && categorical[feature];
  }
}
