package io.weft.engine.input;

import com.google.common.primitives.Doubles;
import io.weft.api.ColumnType;
import io.weft.core.features.Column;
import io.weft.core.features.Encoding;
import io.weft.core.features.Recipe;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import io.weft.data.schema.Time;
import java.util.List;
import java.util.stream.IntStream;

/** Gives the features that a {@link Recipe} names, under keys that go by the columns' names. */
final class RecipeEncoder implements Encoder.RowEncoder {
  /** A bucket's number goes into its key together with the index of the list's element. */
  private static final int BUCKETS_PER_ELEMENT = 32;

  private static final int MISSING_BUCKET = BUCKETS_PER_ELEMENT - 1;

  /**
   * The most combinations that one cross gives a row. Lists that are crossed could give millions.
   */
  private static final int MOST_COMBINATIONS = 1024;

  /** One field's part of the recipe, in a form that is quick to apply. */
  private record Rule(
      int place,
      long valueKey,
      Encoding.Scale scale,
      double low,
      double high,
      double[] edges,
      float categoryValue,
      boolean value,
      boolean bucket,
      boolean category,
      boolean hour,
      boolean weekday) {
    int bucketOf(double number) {
      int bucket = 0;
      for (double edge : edges) {
        bucket += edge < number ? 1 : 0;
      }
      return bucket;
    }
  }

  private final Fields fields;
  private final FeatureKeys keys;
  private final SparseScaling scaling;
  private final Rule[] rules;
  private final float bucketValue;
  private final int[] bucketed;
  private final List<List<Integer>> crosses;

  /** For each field, the number of the last row that had a number in it. */
  private final long[] lastRow;

  private long rows;

  RecipeEncoder(Schema schema, Encoding encoding, Recipe recipe) {
    fields = new Fields(schema);
    keys = new FeatureKeys(schema.columns());
    scaling = SparseScaling.of(encoding);
    crosses = recipe.crosses();
    bucketValue = recipe.bucketValue();
    rules = new Rule[fields.count()];
    for (int place = 0; place < fields.columns.length; place++) {
      for (int field = fields.firstOf(place); field < fields.firstOf(place + 1); field++) {
        Recipe.Field made = recipe.fields().get(field);
        List<Recipe.Kind> kinds = made.features();
        rules[field] =
            new Rule(
                place,
                keys.of(place, FeatureKeys.VALUE, field - fields.firstOf(place)),
                encoding.columns().get(field),
                made.clip().isEmpty() ? -Double.MAX_VALUE : made.clip().get(0),
                made.clip().isEmpty() ? Double.MAX_VALUE : made.clip().get(1),
                Doubles.toArray(made.edges()),
                made.categoryValue() * (kinds.contains(Recipe.Kind.VALUE) ? bucketValue : 1),
                kinds.contains(Recipe.Kind.VALUE),
                kinds.contains(Recipe.Kind.BUCKET),
                kinds.contains(Recipe.Kind.CATEGORY),
                kinds.contains(Recipe.Kind.HOUR),
                kinds.contains(Recipe.Kind.WEEKDAY));
      }
    }
    bucketed = IntStream.range(0, rules.length).filter(field -> rules[field].bucket()).toArray();
    lastRow = new long[rules.length];
  }

  @Override
  public void addFeatures(Rows raw, int row, Rows into) {
    rows++;
    for (int entry = raw.start(row); entry < raw.end(row); entry++) {
      int place = raw.column(entry);
      long key = raw.key(entry);
      int field = fields.numberOf(place, key);
      if (field != Fields.NONE) {
        addNumber(field, key, raw.number(entry), into);
      } else if (!fields.columns[place].categorical()) {
        long own = keys.of(place, FeatureKeys.VALUE, key);
        into.addEntry(place, own, raw.value(entry) * scaling.factorOf(own));
      } else if (rules[fields.firstOf(place)].category()) {
        into.addEntry(
            place,
            keys.of(place, FeatureKeys.CATEGORY, key),
            rules[fields.firstOf(place)].categoryValue());
      }
    }
    for (int field : bucketed) {
      if (lastRow[field] != rows) {
        into.addEntry(rules[field].place(), bucketKey(field, MISSING_BUCKET), 1);
      }
    }
    for (List<Integer> cross : crosses) {
      addCross(cross, 0, 0, raw, row, into, into.entries() + MOST_COMBINATIONS);
    }
  }

  private void addNumber(int field, long exact, double number, Rows into) {
    Rule rule = rules[field];
    int place = rule.place();
    lastRow[field] = rows;
    if (rule.value()) {
      into.addEntry(
          place,
          rule.valueKey(),
          rule.scale().apply(Math.max(rule.low(), Math.min(number, rule.high()))));
    }
    if (rule.bucket()) {
      into.addEntry(place, bucketKey(field, rule.bucketOf(number)), bucketValue);
    }
    if (rule.category() && number == Math.rint(number)) {
      into.addEntry(place, keys.of(place, FeatureKeys.CATEGORY, exact), rule.categoryValue());
    }
    if (rule.hour()) {
      into.addEntry(place, keys.of(place, FeatureKeys.HOUR, Time.hourOf(exact)), 1);
    }
    if (rule.weekday()) {
      into.addEntry(place, keys.of(place, FeatureKeys.WEEKDAY, Time.weekdayOf(exact)), 1);
    }
  }

  /** Adds each combination of the values of a cross's columns from {@code next} on. */
  private void addCross(
      List<Integer> cross, int next, long soFar, Rows raw, int row, Rows into, int mostEntries) {
    if (next == cross.size()) {
      into.addEntry(cross.get(0), soFar, 1);
      return;
    }
    int place = cross.get(next);
    for (int entry = raw.start(row);
        entry < raw.end(row) && into.entries() < mostEntries;
        entry++) {
      if (raw.column(entry) == place) {
        long key = crossedKey(place, raw.key(entry), raw.number(entry));
        addCross(cross, next + 1, FeatureKeys.cross(soFar, key), raw, row, into, mostEntries);
      }
    }
  }

  /**
   * A time is crossed by its hour, a number by its exact value if that is a feature, and else by
   * its bucket.
   */
  private long crossedKey(int place, long key, double number) {
    int field = fields.firstOf(place);
    Column column = fields.columns[place];
    if (column.type() == ColumnType.TIME) {
      return keys.of(place, FeatureKeys.HOUR, Time.hourOf(key));
    }
    boolean isExact =
        column.categorical() || (rules[field].category() && number == Math.rint(number));
    return isExact
        ? keys.of(place, FeatureKeys.CATEGORY, key)
        : bucketKey(field, rules[field].bucketOf(number));
  }

  private long bucketKey(int field, int bucket) {
    int place = rules[field].place();
    return keys.of(
        place,
        FeatureKeys.BUCKET,
        (long) (field - fields.firstOf(place)) * BUCKETS_PER_ELEMENT + bucket);
  }
}
