package io.weft.am.coordinator.metrics;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.primitives.Doubles;
import io.weft.am.coordinator.common.InputStatistics;
import io.weft.api.Target;
import io.weft.core.features.Encoding;
import io.weft.core.features.Packed;
import io.weft.core.training.GroupScores;
import io.weft.core.training.LaneScores;
import io.weft.core.training.ScoreHistogram;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds up the lanes' scores, and makes the summary's validation figures from them. */
public final class ValidationMetrics {
  /**
   * With up to so many distinct scores in all, and few enough in each lane, the figures are exact.
   */
  private static final int MOST_BINS = 1 << 20;

  private final Target target;
  private final List<String> classes;
  private final Encoding.Scale label;
  private final ScoreHistogram bins = new ScoreHistogram(MOST_BINS);
  private double[] labels = {};
  private double[] confusion = {};
  private long rows;
  private double weight;
  private double loss;
  private double correct;
  private double absoluteError;
  private @Nullable Long groups;
  private double groupAuc;

  /** {@code label} is what a regression's label is standardised by. */
  public ValidationMetrics(Target target, List<String> classes, Encoding.Scale label) {
    this.target = target;
    this.classes = classes;
    this.label = label;
  }

  public ValidationMetrics(InputStatistics input) {
    this(input.target(), input.encoding().classes(), input.encoding().label());
  }

  /** The lanes must come in order, so that the sums are the same on every run. */
  public void add(LaneScores lane) {
    rows += lane.rows();
    weight += lane.weight();
    loss += lane.loss();
    correct += lane.correct();
    absoluteError += lane.absoluteError();
    addWeights(lane);
    labels = plus(labels, Doubles.toArray(lane.labels()));
  }

  /**
   * Takes a lane's histogram and confusion matrix, which are too large to keep until its turn, and
   * returns the lane without them. Their order does not matter: they are sums of floats, which
   * doubles add without rounding unless the sum is some 500 million times the least weight.
   */
  public LaneScores addWeights(LaneScores lane) {
    bins.add(lane.bins());
    confusion = plus(confusion, lane.confusion().toArray());
    return new LaneScores(
        lane.lane(),
        lane.rows(),
        lane.weight(),
        lane.loss(),
        lane.correct(),
        Packed.NONE,
        lane.labels(),
        lane.absoluteError(),
        Packed.NONE,
        lane.groups());
  }

  /** The buckets must come in order too. */
  public void add(GroupScores.Sum bucket) {
    groups = bucket.groups() + (groups == null ? 0 : groups);
    groupAuc += bucket.auc();
  }

  /**
   * The mean loss or, for a regression, its root in the label's own scale. It is 0 if no row has
   * any weight.
   */
  public double loss() {
    double mean = weight > 0 ? loss / weight : 0;
    return target == Target.REGRESSION ? Math.sqrt(mean) * label.deviation() : mean;
  }

  public ValidationScore score() {
    Map<String, Number> constant = new LinkedHashMap<>();
    if (target.hasClasses()) {
      put(
          constant,
          "logloss",
          Arrays.stream(labels)
              .filter(each -> each > 0)
              .map(each -> -each / weight * StrictMath.log(each / weight))
              .sum());
      put(constant, "accuracy", Arrays.stream(labels).max().orElse(0) / weight);
    } else if (target == Target.REGRESSION) {
      put(constant, "rmse", Math.sqrt(labelVariance()) * label.deviation());
    }
    return new ValidationScore(loss(), figures(), constant);
  }

  public Map<String, Object> figures() {
    Map<String, Object> figures = new LinkedHashMap<>();
    figures.put("rows", rows);
    switch (target) {
      case BINARY -> putBinary(figures);
      case MULTICLASS -> {
        put(figures, "logloss", loss / weight);
        put(figures, "accuracy", correct / weight);
        if (confusion.length > 0) {
          List<Double> cells =
              Arrays.stream(confusion).map(ValidationMetrics::rounded).boxed().toList();
          figures.put(
              "confusion",
              ImmutableMap.of(
                  "classes", classes, "matrix", Lists.partition(cells, classes.size())));
        }
      }
      case REGRESSION -> {
        put(figures, "rmse", Math.sqrt(loss / weight) * label.deviation());
        put(figures, "mae", absoluteError / weight * label.deviation());
        put(figures, "r2", 1 - loss / weight / labelVariance());
      }
      case CLUSTER -> put(figures, "inertia", loss);
      case PROJECTION -> put(figures, "reconstructionError", loss / weight);
    }
    return figures;
  }

  private void putBinary(Map<String, Object> figures) {
    RankingMetrics ranking = new RankingMetrics(bins);
    put(figures, "logloss", loss / weight);
    put(figures, "auc", ranking.auc());
    put(figures, "accuracy", correct / weight);
    put(figures, "prAuc", ranking.averagePrecision());
    if (groups != null) {
      put(figures, "groupAuc", groupAuc / groups);
      figures.put("groups", groups);
    }
    RankingMetrics.Rates overall = ranking.overall();
    if (overall.weight > 0) {
      Map<String, Object> calibration = ratesOf(overall);
      calibration.put(
          "deciles",
          ranking.deciles(overall.weight, rows).stream().map(ValidationMetrics::ratesOf).toList());
      figures.put("calibration", calibration);
    }
  }

  /** A variance that is lost in the rounding of its sums counts as none. */
  private double labelVariance() {
    double mean = labels.length == 0 ? Double.NaN : labels[0] / weight;
    double variance = labels.length == 0 ? Double.NaN : labels[1] / weight - mean * mean;
    return variance < 1e-13 * mean * mean ? 0 : variance;
  }

  private static Map<String, Object> ratesOf(RankingMetrics.Rates rates) {
    Map<String, Object> figures = new LinkedHashMap<>();
    put(figures, "weight", rates.weight);
    put(figures, "predicted", rates.expected / rates.weight);
    put(figures, "observed", rates.positive / rates.weight);
    return figures;
  }

  private static double[] plus(double[] sum, double[] more) {
    double[] all = Doubles.ensureCapacity(sum, more.length, 0);
    for (int i = 0; i < more.length; i++) {
      all[i] += more[i];
    }
    return all;
  }

  /**
   * A figure that is undefined is left out: AUC needs both classes, and a mean needs some weight.
   */
  private static void put(Map<String, ? super Double> figures, String name, double value) {
    if (Double.isFinite(value)) {
      figures.put(name, rounded(value));
    }
  }

  private static double rounded(double value) {
    return Math.rint(value * 1e6) / 1e6;
  }
}
