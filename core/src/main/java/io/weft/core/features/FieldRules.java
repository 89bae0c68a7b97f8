package io.weft.core.features;

import com.google.common.primitives.Doubles;
import io.weft.api.ColumnType;
import io.weft.core.settings.Features;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a built-in model makes of each field, from all lanes' summaries and samples.
 * docs/features.md gives these rules in words.
 */
record FieldRules(
    FeatureRules rules,
    RowSample sample,
    @Nullable RunningMoments label,
    double curvature,
    boolean forTrees) {
  /** Whole numbers that are spread this far are random 64-bit ids, and no quantity. */
  private static final double ID_SPREAD = 1e18;

  private static final double SMALL_COUNT = 255;

  /** With this many rows for each value, a field's categories count in full. */
  private static final double ROWS_FOR_A_CATEGORY = 128;

  /** An effect that is measured alone, in few rows, comes out about this many times too small. */
  private static final double EFFECT_FACTOR = 2;

  /** The clipped range is wider by this share of itself at each end, so that a trend goes on. */
  private static final double MARGIN = 0.5;

  /** The deviation is at least this share of the range, so that a rare value is not huge. */
  private static final double LEAST_DEVIATION = 1.0 / 16;

  /** A field's features and scale. */
  record Decision(Recipe.Field field, Encoding.Scale scale) {
    double featureOf(double value) {
      List<Double> clip = field.clip();
      return !field.features().contains(Recipe.Kind.VALUE)
          ? 0
          : scale.apply(
              clip.isEmpty() ? value : Doubles.constrainToRange(value, clip.get(0), clip.get(1)));
    }
  }

  /** Decides a field of the column at a place. {@code distinct} is null if it has no sketch. */
  Decision decide(
      int place,
      int field,
      boolean isFirst,
      FieldSummary summary,
      @Nullable DistinctValues distinct) {
    Column column = rules.columns().get(place);
    boolean auto = rules.features() == Features.AUTO;
    boolean allNew = distinct != null && distinct.areNearlyAllNew(summary.moments().count());
    List<Recipe.Kind> kinds = new ArrayList<>();
    if (isFirst && !column.isScalar() && !column.categorical()) {
      kinds.add(Recipe.Kind.ENTRIES);
    }
    if (column.categorical() && !(allNew && (auto || forTrees))) {
      kinds.add(Recipe.Kind.CATEGORY);
    }
    boolean mayBeId =
        column.type() == ColumnType.NUMBER && summary.whole() && !rules.numeric().contains(place);
    boolean isId = auto && mayBeId && summary.high() - summary.low() > ID_SPREAD;
    if (isId && !allNew) {
      kinds.add(Recipe.Kind.CATEGORY);
    }
    if (!column.hasNumbers() || isId || summary.moments().count() == 0) {
      float value = auto && !forTrees ? categoryValue(summary, distinct) : 1;
      return new Decision(
          new Recipe.Field(kinds, List.of(), List.of(), value), Encoding.Scale.NONE);
    }
    kinds.add(Recipe.Kind.VALUE);
    boolean hasBuckets = auto && !rules.findsSteps() && !rules.isWide();
    if (hasBuckets) {
      kinds.add(Recipe.Kind.BUCKET);
    }
    if (auto && mayBeId && !allNew && distinct != null && !isTooPlain(summary, distinct)) {
      kinds.add(Recipe.Kind.CATEGORY);
    }
    if (auto && column.type() == ColumnType.TIME && !rules.numeric().contains(place)) {
      // An hour or a day that training never saw would leave later rows without their share of the
      // score.
      double span = summary.max() - summary.min();
      if (span >= Duration.ofHours(22).toSeconds()) {
        kinds.add(Recipe.Kind.HOUR);
      }
      if (span >= Duration.ofDays(6).toSeconds()) {
        kinds.add(Recipe.Kind.WEEKDAY);
      }
    }
    List<Double> edges = hasBuckets || rules.isCrossed(place) ? sample.edges(field) : List.of();
    if (forTrees) {
      return new Decision(
          new Recipe.Field(kinds, List.of(), edges, 1), new Encoding.Scale(offset(summary), 1));
    }
    if (!auto) {
      return new Decision(new Recipe.Field(kinds, List.of(), edges, 1), summary.moments().scale());
    }
    boolean keepsTails = summary.low() == summary.high() || followsLabel(field, summary);
    double low = keepsTails ? summary.min() : summary.low();
    double high = keepsTails ? summary.max() : summary.high();
    // Later rows have later times, for which a trend that was seen in a few days says little.
    double margin = column.type() == ColumnType.TIME && label == null ? 0 : MARGIN * (high - low);
    Encoding.Scale scale = (keepsTails ? summary.moments() : summary.clipped()).scale();
    double deviation = Math.max(scale.deviation(), LEAST_DEVIATION * (high - low));
    return new Decision(
        new Recipe.Field(
            kinds, List.of(low - margin, high + margin), edges, categoryValue(summary, distinct)),
        new Encoding.Scale(scale.mean(), deviation));
  }

  /**
   * A model would learn values that have few rows each by heart, so they count only as much as they
   * were seen to say about the label. The default penalty expects weights of about 1, so the
   * feature's value is the deviation of the values' effects on the score. Values with many rows
   * count in any case, since they may matter together with another column.
   */
  private float categoryValue(FieldSummary summary, @Nullable DistinctValues distinct) {
    if (distinct == null) {
      return 1;
    }
    double support = summary.moments().count() / distinct.count() / ROWS_FOR_A_CATEGORY;
    double variance = EFFECT_FACTOR * distinct.explainedShare() / curvature;
    return (float) Math.sqrt(Math.min(1, variance > support ? variance : support));
  }

  /**
   * Whether exact values would say nothing new: those of a flag, or of a small count that the model
   * can part by itself.
   */
  private boolean isTooPlain(FieldSummary summary, DistinctValues distinct) {
    return distinct.hasAtMost(2)
        || (rules.findsSteps() && summary.max() - summary.min() <= SMALL_COUNT);
  }

  /**
   * What trees take from a number so that a float can tell its values apart, as with Unix times.
   */
  private static double offset(FieldSummary summary) {
    double size = Math.abs(summary.low());
    return size > 1 << 24 && summary.high() - summary.low() < size / 256 ? summary.low() : 0;
  }

  /** Whether a regression's label follows the field into its tails, so that those are no errors. */
  private boolean followsLabel(int field, FieldSummary summary) {
    if (label == null || !sample.has(field)) {
      return false;
    }
    double correlation =
        Math.abs(summary.withLabel()) / Math.sqrt(summary.moments().squares() * label.squares());
    return correlation > 0.1
        && correlation > 0.95 * Math.abs(sample.correlation(field, summary.low(), summary.high()));
  }
}
