package io.weft.engine.input;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.weft.api.ColumnType;
import io.weft.core.features.Column;
import io.weft.core.features.DistinctValues;
import io.weft.core.features.FeatureRules;
import io.weft.core.features.FieldSummary;
import io.weft.core.features.LaneProfile;
import io.weft.core.features.Packed;
import io.weft.core.settings.Features;
import io.weft.data.cache.LaneSurvey;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import io.weft.ps.keys.KeyIndex;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the statistics of one lane's rows, before they are encoded. They depend only on the rows
 * and their order, and their size does not grow with the lane. For one thread.
 */
final class Profiler {
  /** The most rows, and the most numbers in all, from which a lane takes its quantiles. */
  private static final int SAMPLED_ROWS = 8192;

  private static final int SAMPLED_NUMBERS = 2 << 20;

  /** The same for the rows that all lanes together send to the master. */
  private static final int SENT_ROWS = 16_384;

  private static final int SENT_NUMBERS = 400_000;

  /** The most sparse keys that a lane counts, of which half are kept for large values. */
  private static final int MOST_KEYS = 32_768;

  /** In a wide table, whole numbers that are spread less are counts or pixels, and no ids. */
  private static final double LEAST_ID_SPREAD = 1000;

  private final FeatureRules rules;
  private final boolean isWide;
  private final Fields fields;
  private final FeatureKeys keys;
  private final long laneRows;
  private final int sampledRows;
  private final NumberProfiler label;
  private final NumberProfiler weight;
  private final NumberProfiler[] numbers;

  // By column.
  private final @Nullable DistinctValues[] distinct;

  private final @Nullable CategoryCounter categories;

  private final KeyIndex sparseKeys = new KeyIndex();

  /** For each of {@link #sparseKeys}, and last for all other keys. */
  private final long[] sparseCounts;

  private final double[] sparseSums;
  private final double[] sparseSquares;

  private int[] foundSlots = {};
  private long rowsSeen;
  private int sampled;

  Profiler(Schema schema, FeatureRules rules, boolean countsCategories, long laneRows) {
    this.rules = rules;
    this.laneRows = laneRows;
    isWide = rules.isWide();
    fields = new Fields(schema);
    keys = new FeatureKeys(schema.columns());
    boolean hasRecipe = rules.features() != null;
    sampledRows =
        hasRecipe && schema.isTable()
            ? (int) Math.min(laneRows, Math.min(SAMPLED_ROWS, SAMPLED_NUMBERS / fields.count() + 1))
            : 0;
    label = new NumberProfiler(sampledRows);
    weight = new NumberProfiler(sampledRows);
    numbers =
        Stream.generate(() -> new NumberProfiler(sampledRows))
            .limit(fields.count())
            .toArray(NumberProfiler[]::new);
    int capacity = hasRecipe ? DistinctValues.capacityFor(fields.columns.length) : 0;
    distinct = new DistinctValues[fields.columns.length];
    for (int place = 0; capacity > 0 && place < distinct.length; place++) {
      Column column = fields.columns[place];
      distinct[place] =
          column.categorical() || column.type() == ColumnType.NUMBER
              ? new DistinctValues(capacity)
              : null;
    }
    categories = countsCategories ? new CategoryCounter(fields, !hasRecipe) : null;
    sparseCounts = new long[hasRecipe && !countsCategories ? MOST_KEYS + 1 : 0];
    sparseSquares = new double[sparseCounts.length];
    sparseSums = new double[sparseCounts.length];
  }

  /** {@code asNumber} makes a row's label a number that is the same in every process. */
  void add(Rows rows, DoubleUnaryOperator asNumber) {
    for (int row = 0; row < rows.size(); row++) {
      // The sampled rows are spread evenly over the lane.
      boolean isSampled = sampled < sampledRows && rowsSeen * sampledRows >= sampled * laneRows;
      double y = asNumber.applyAsDouble(rows.exactLabel(row));
      label.add(y, 0);
      if (fields.columns.length == 0) {
        addPairs(rows, row);
      } else {
        for (int entry = rows.start(row); entry < rows.end(row); entry++) {
          addCell(rows.column(entry), rows.key(entry), rows.number(entry), y, isSampled);
        }
      }
      if (isSampled) {
        label.setSampled(sampled, y);
        weight.setSampled(sampled++, rows.weight(row));
      }
      rowsSeen++;
    }
  }

  /** The profile of lane {@code lane} of so many. */
  LaneProfile of(int lane, int lanes, LaneSurvey survey, CategoryCounter.Texts texts)
      throws IOException {
    return new LaneProfile(
        lane,
        laneRows,
        survey.entries(),
        survey.labels(),
        label.moments(),
        fields.columns.length > 0 ? fields.count() : LongMath.saturatedAdd(survey.highestKey(), 1),
        FieldSummary.pack(Arrays.stream(numbers).map(NumberProfiler::summary).toList()),
        sketches(),
        sample(lanes),
        sparse(),
        categories == null ? Map.of() : categories.commonest(texts));
  }

  private void addCell(int place, long key, double number, double y, boolean isSampled) {
    int field = fields.numberOf(place, key);
    Column column = fields.columns[place];
    if (field != Fields.NONE) {
      numbers[field].add(number, y);
      if (isSampled) {
        numbers[field].setSampled(sampled, number);
      }
    } else if (column.categorical()) {
      numbers[fields.firstOf(place)].addCategory();
    } else {
      long own = keys.of(place, FeatureKeys.VALUE, key);
      addSparse(own, sparseKeys.find(own), number);
    }
    boolean isExact =
        column.type() == ColumnType.NUMBER
            && numbers[field].isWhole()
            && rules.features() == Features.AUTO;
    DistinctValues sketch = distinct[place];
    if (sketch != null && (isExact || column.categorical())) {
      sketch.add(key, y);
    }
    if (categories != null && (field == Fields.NONE || (isExact && !isWide))) {
      categories.add(place, key);
    }
  }

  private void addPairs(Rows rows, int row) {
    int first = rows.start(row);
    foundSlots = Ints.ensureCapacity(foundSlots, rows.end(row) - first, foundSlots.length);
    sparseKeys.findAll(rows.keys(), first, rows.end(row), foundSlots);
    for (int entry = first; entry < rows.end(row); entry++) {
      addSparse(rows.key(entry), foundSlots[entry - first], rows.value(entry));
    }
  }

  /** {@code found} is the key's slot so far, or -1. */
  private void addSparse(long key, int found, double value) {
    if (sparseCounts.length > 0 && value != 0) {
      int room = Math.abs(value) > LaneProfile.LARGE_VALUE ? MOST_KEYS : MOST_KEYS / 2;
      int slot = sparseKeys.size() < room ? sparseKeys.add(key) : found;
      // The -1 of a key that is not counted becomes the last place, with no branch to predict.
      int place = slot + (slot >> 31 & (MOST_KEYS + 1));
      sparseCounts[place]++;
      sparseSquares[place] += value * value;
      sparseSums[place] += value;
    }
  }

  private Map<Integer, Packed> sketches() {
    Map<Integer, Packed> sketches = new TreeMap<>();
    for (int place = 0; place < distinct.length; place++) {
      NumberProfiler first = numbers[fields.firstOf(place)];
      DistinctValues sketch = distinct[place];
      if (sketch != null
          && (fields.columns[place].categorical()
              || (first.isWhole() && (!isWide || first.spread() > LEAST_ID_SPREAD)))) {
        sketches.put(fields.firstOf(place), sketch.pack());
      }
    }
    return sketches;
  }

  private Packed sample(int lanes) {
    List<NumberProfiler> sent = new ArrayList<>(List.of(label, weight));
    Arrays.stream(rules.sampledFields()).forEach(field -> sent.add(numbers[field]));
    int rows =
        sent.size() == 2
            ? 0
            : Math.min(sampled, Math.min(SENT_ROWS, SENT_NUMBERS / sent.size()) / lanes + 1);
    return Packed.of(
        IntStream.range(0, rows * sent.size())
            .mapToDouble(i -> sent.get(i % sent.size()).sampled(i / sent.size() * sampled / rows))
            .toArray());
  }

  private Map<Long, LaneProfile.Sums> sparse() {
    Map<Long, LaneProfile.Sums> squares = new TreeMap<>();
    for (int slot = 0; slot < sparseCounts.length; slot++) {
      if (sparseCounts[slot] > 0) {
        squares.put(
            slot == MOST_KEYS ? LaneProfile.OTHER_KEYS : sparseKeys.key(slot),
            new LaneProfile.Sums(sparseCounts[slot], sparseSums[slot], sparseSquares[slot]));
      }
    }
    return squares;
  }
}
