package io.weft.engine.input;

import io.weft.api.ColumnType;
import io.weft.core.features.Encoding;
import io.weft.core.features.Recipe;
import io.weft.core.features.TreeLayout;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import io.weft.data.schema.Time;
import io.weft.ps.keys.KeyIndex;
import java.util.List;

/**
 * Gives a table's features as a {@link TreeLayout} has them. An absent feature is a missing value.
 */
final class TreeEncoder implements Encoder.RowEncoder {
  private final Fields fields;
  private final TreeLayout layout;
  private final double[] offsets;
  private final boolean[] hasValue;
  private final boolean[] hasHour;
  private final boolean[] hasWeekday;

  /** For each column, its categories' keys, each in the slot that is its index. */
  private final KeyIndex[] categories;

  TreeEncoder(Schema schema, Encoding encoding) {
    fields = new Fields(schema);
    layout = TreeLayout.of(schema.columns(), encoding);
    Recipe recipe = encoding.recipe();
    offsets = new double[fields.count()];
    hasValue = new boolean[offsets.length];
    hasHour = new boolean[offsets.length];
    hasWeekday = new boolean[offsets.length];
    for (int field = 0; field < offsets.length; field++) {
      List<Recipe.Kind> kinds =
          recipe == null ? List.of(Recipe.Kind.VALUE) : recipe.fields().get(field).features();
      offsets[field] = recipe == null ? 0 : encoding.columns().get(field).mean();
      hasValue[field] = kinds.contains(Recipe.Kind.VALUE);
      hasHour[field] = kinds.contains(Recipe.Kind.HOUR);
      hasWeekday[field] = kinds.contains(Recipe.Kind.WEEKDAY);
    }
    categories = new KeyIndex[fields.columns.length];
    for (int place = 0; place < categories.length; place++) {
      categories[place] = new KeyIndex();
      for (String category : encoding.categories().get(fields.firstOf(place))) {
        categories[place].add(schema.hashing().ofCategory(place, category));
      }
    }
  }

  @Override
  public void addFeatures(Rows raw, int row, Rows into) {
    for (int entry = raw.start(row); entry < raw.end(row); entry++) {
      int place = raw.column(entry);
      long key = raw.key(entry);
      double number = raw.number(entry);
      int field = fields.numberOf(place, key);
      int first = fields.firstOf(place);
      if (field != Fields.NONE && hasValue[field]) {
        into.addEntry(place, field, (float) (number - offsets[field]));
      }
      if (hasHour[first]) {
        into.addEntry(place, layout.extrasOf(first), Time.hourOf(key));
      }
      if (hasWeekday[first]) {
        into.addEntry(place, layout.extrasOf(first) + 1L, Time.weekdayOf(key));
      }
      boolean isExact =
          fields.columns[place].type() == ColumnType.NUMBER && number == Math.rint(number);
      int index = field == Fields.NONE || isExact ? categories[place].find(key) : -1;
      if (index >= 0 && fields.columns[place].isScalar()) {
        into.addEntry(place, isExact ? layout.extrasOf(first) : first, index);
      } else if (index >= 0) {
        into.addEntry(place, (long) layout.extrasOf(first) + index, (float) number);
      }
    }
  }
}
