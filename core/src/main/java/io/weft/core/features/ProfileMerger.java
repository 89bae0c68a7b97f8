package io.weft.core.features;

import io.weft.api.Target;
import io.weft.core.FatalException;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Adds up the lanes' profiles, and works the job's encoding out from them. For one thread. */
public final class ProfileMerger {
  /** The most keys that have a scale of their own, and as many again if their values are large. */
  private static final int MOST_SCALES = 1 << 16;

  /** The most categories that trees number, in one column and in all. */
  private static final int MOST_CATEGORIES = 10_000;

  private static final int MOST_CATEGORIES_IN_ALL = 100_000;

  /** With fewer rows than this for each bucket of all fields, the buckets count for less. */
  private static final int ROWS_FOR_A_BUCKET = 25;

  private final Target target;
  private final FeatureRules rules;
  private final boolean scalesLabel;
  private final boolean forTrees;
  private final int[] firstFields;
  private final FieldSummary[] fields;
  private final RowSample sample;
  private final Map<String, LaneProfile.ClassCount> labels = new TreeMap<>();
  private final Map<Integer, DistinctValues> distinct = new HashMap<>();
  private final Map<Long, LaneProfile.Sums> sparse = new TreeMap<>();
  private final Map<Integer, Map<String, Long>> categories = new HashMap<>();
  private RunningMoments label = RunningMoments.NONE;
  private long features;
  private long entries;
  private long rows;

  /**
   * Has no lanes yet.
   *
   * @param scalesLabel whether a regression's label is standardised
   * @param forTrees whether the model has numbers as they are, and categories by their index
   */
  public ProfileMerger(Target target, FeatureRules rules, boolean scalesLabel, boolean forTrees) {
    this.target = target;
    this.rules = rules;
    this.scalesLabel = scalesLabel && target == Target.REGRESSION;
    this.forTrees = forTrees;
    firstFields = Column.firstFields(rules.columns());
    fields = new FieldSummary[firstFields[rules.columns().size()]];
    Arrays.fill(fields, FieldSummary.NONE);
    sample = new RowSample(rules.sampledFields());
  }

  /** The lanes must come in order, so that the sums are the same on every run. */
  public void add(LaneProfile lane) {
    lane.labels().forEach((name, count) -> labels.merge(name, count, LaneProfile.ClassCount::plus));
    DoubleBuffer summaries = lane.fields().unpack();
    for (int field = 0; summaries.hasRemaining(); field++) {
      fields[field] = fields[field].plus(FieldSummary.unpack(summaries));
    }
    int capacity = DistinctValues.capacityFor(rules.columns().size());
    lane.distinct()
        .forEach(
            (field, packed) ->
                distinct
                    .computeIfAbsent(field, unused -> new DistinctValues(capacity))
                    .add(packed));
    sample.add(lane.sample());
    new TreeMap<>(lane.sparse())
        .forEach(
            (key, squares) ->
                sparse.merge(
                    sparse.size() < roomFor(squares) || sparse.containsKey(key)
                        ? key
                        : LaneProfile.OTHER_KEYS,
                    squares,
                    LaneProfile.Sums::plus));
    lane.categories()
        .forEach(
            (field, counts) -> {
              Map<String, Long> all = categories.computeIfAbsent(field, unused -> new TreeMap<>());
              counts.forEach((text, count) -> all.merge(text, count, Long::sum));
              if (rules.features() != null) {
                trim(all);
              }
            });
    label = label.plus(lane.label());
    features = Math.max(features, lane.features());
    entries += lane.entries();
    rows += lane.rows();
  }

  /** Throws {@link FatalException} if no model can be trained on such rows. */
  public Encoding encoding() {
    return encoding(
        target.hasClasses() ? Classes.choose(target, labels, rules.positiveClass()) : List.of());
  }

  /** The encoding for a model whose classes are known. */
  public Encoding encoding(List<String> classes) {
    Encoding.Scale labelScale = scalesLabel ? label.scale() : Encoding.Scale.NONE;
    if (rules.features() == null) {
      List<Encoding.Scale> scales =
          IntStream.range(0, fields.length)
              .mapToObj(field -> fields[field].moments().scale())
              .toList();
      return new Encoding(
          classes,
          labelScale,
          features,
          entries / (double) rows,
          scales,
          vocabularies(field -> MOST_CATEGORIES, 1),
          null);
    }
    FieldRules fieldRules =
        new FieldRules(
            rules, sample, target == Target.REGRESSION ? label : null, curvature(), forTrees);
    List<FieldRules.Decision> decisions = new ArrayList<>();
    for (int place = 0; place < rules.columns().size(); place++) {
      for (int field = firstFields[place]; field < firstFields[place + 1]; field++) {
        decisions.add(
            fieldRules.decide(
                place, field, field == firstFields[place], fields[field], distinct.get(field)));
      }
    }
    List<Recipe.Field> made = decisions.stream().map(FieldRules.Decision::field).toList();
    List<Encoding.Scale> scales = decisions.stream().map(FieldRules.Decision::scale).toList();
    if (forTrees) {
      List<List<String>> vocabularies =
          vocabularies(field -> TreeLayout.mostCategories(made.get(field)), TreeLayout.LEAST_COUNT);
      long width =
          made.isEmpty() ? features : new TreeLayout(rules.columns(), made, vocabularies).width();
      Recipe recipe =
          new Recipe(made, List.of(), 1, Recipe.SparseScales.NONE, List.of(), List.of());
      return new Encoding(
          classes, labelScale, width, entries / (double) rows, scales, vocabularies, recipe);
    }
    Optional<RowSample.Line> line =
        target == Target.REGRESSION
            ? sample.leastSquares(
                decisions.stream()
                    .<DoubleUnaryOperator>map(decision -> decision::featureOf)
                    .toList(),
                labelScale)
            : Optional.empty();
    Recipe recipe =
        new Recipe(
            made,
            rules.crosses(),
            bucketValue(made, line),
            new SparseScaleRules(rules, rows).of(sparse),
            line.map(fit -> List.of(fit.intercept())).orElseGet(() -> logPriors(classes)),
            line.map(RowSample.Line::slopes).orElse(List.of()));
    return new Encoding(
        classes, labelScale, features, entriesPerRow(made), scales, List.of(), recipe);
  }

  /**
   * Buckets and exact values explain what a line leaves, so they count in proportion to that.
   * Otherwise the penalty would move a part of a plain trend into them. They also count for less
   * where the rows are so few that they would learn noise.
   */
  private float bucketValue(List<Recipe.Field> made, Optional<RowSample.Line> line) {
    double unexplained = line.map(fit -> Math.min(1, 4 * fit.error())).orElse(1.0);
    double edges = made.stream().mapToInt(field -> field.edges().size()).sum();
    return (float) Math.sqrt(unexplained * Math.min(1, rows / (ROWS_FOR_A_BUCKET * edges)));
  }

  /** The second derivative of a row's loss at the best constant: p (1 - p) for two classes. */
  private double curvature() {
    double all = weightOfClasses();
    return target.hasClasses()
        ? labels.values().stream()
                .mapToDouble(count -> count.weight() / all)
                .map(share -> share * (1 - share))
                .sum()
            / 2
        : 1;
  }

  private double weightOfClasses() {
    return labels.values().stream().mapToDouble(LaneProfile.ClassCount::weight).sum();
  }

  private static int roomFor(LaneProfile.Sums values) {
    return Math.sqrt(values.squares() / values.count()) > LaneProfile.LARGE_VALUE
        ? 2 * MOST_SCALES
        : MOST_SCALES;
  }

  /** Forgets the rarer categories of a field that has far more than the model will number. */
  private void trim(Map<String, Long> counts) {
    int kept = Math.min(MOST_CATEGORIES, 4 * MOST_CATEGORIES_IN_ALL / categories.size());
    if (counts.size() > 2 * kept) {
      counts.entrySet().stream()
          .sorted(Comparator.comparingLong(category -> -category.getValue()))
          .skip(kept)
          .map(Map.Entry::getKey)
          .toList()
          .forEach(counts::remove);
    }
  }

  /** The entries that were read, and those that the recipe adds for each number and cross. */
  private double entriesPerRow(List<Recipe.Field> made) {
    double added = rules.crosses().size();
    for (Recipe.Field field : made) {
      List<Recipe.Kind> kinds = field.features();
      added +=
          kinds.contains(Recipe.Kind.VALUE)
              ? kinds.stream().filter(kind -> kind != Recipe.Kind.ENTRIES).count() - 1
              : 0;
    }
    return entries / (double) rows + added;
  }

  /** The scores of the best constant, with one more row in each class so that none is infinite. */
  private List<Double> logPriors(List<String> classes) {
    double oneRow = weightOfClasses() / rows;
    double[] logs =
        classes.stream()
            .mapToDouble(
                name ->
                    labels.containsKey(name) && oneRow > 0 ? labels.get(name).weight() / oneRow : 0)
            .map(StrictMath::log1p)
            .toArray();
    double mean = Arrays.stream(logs).average().orElse(0);
    return target == Target.BINARY
        ? List.of(logs[1] - logs[0])
        : Arrays.stream(logs).mapToObj(log -> log - mean).toList();
  }

  /** Each field's commonest categories, in the order of the alphabet. Empty unless for trees. */
  private List<List<String>> vocabularies(IntUnaryOperator mostOfField, int leastCount) {
    List<List<String>> vocabularies = new ArrayList<>();
    for (int field = 0; forTrees && field < fields.length; field++) {
      vocabularies.add(
          categories.getOrDefault(field, Map.of()).entrySet().stream()
              .filter(category -> category.getValue() >= Math.min(leastCount, rows / 300))
              .sorted(Comparator.comparingLong(category -> -category.getValue()))
              .limit(
                  Math.min(
                      mostOfField.applyAsInt(field),
                      rules.features() == null
                          ? MOST_CATEGORIES
                          : MOST_CATEGORIES_IN_ALL / Math.max(1, categories.size())))
              .map(Map.Entry::getKey)
              .sorted()
              .toList());
    }
    return vocabularies;
  }
}
