package io.weft.am.coordinator.builtin;

import com.google.common.primitives.Doubles;
import io.weft.api.Target;
import io.weft.core.features.Encoding;
import io.weft.core.training.EpochScore;
import io.weft.core.training.LaneScores;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** Adds up the lanes' scores, and makes the summary's validation figures from them. */
public final class ValidationMetrics {
  private final TreeMap<Integer, double[]> bins = new TreeMap<>();
  private double[] labels = {};
  private long rows;
  private double weight;
  private double loss;
  private double correct;

  /** The lanes must come in order, so that the sums are the same on every run. */
  public void add(LaneScores lane) {
    rows += lane.rows();
    weight += lane.weight();
    loss += lane.loss();
    correct += lane.correct();
    double[] packed = lane.bins().toArray();
    for (int at = 0; at < packed.length; at += 3) {
      double[] sums = bins.computeIfAbsent((int) packed[at], index -> new double[2]);
      sums[0] += packed[at + 1];
      sums[1] += packed[at + 2];
    }
    labels = Arrays.copyOf(labels, Math.max(labels.length, lane.labels().size()));
    for (int i = 0; i < lane.labels().size(); i++) {
      labels[i] += lane.labels().get(i);
    }
  }

  public Map<String, Number> figures(Target target, Encoding.Scale label) {
    Map<String, Number> figures = new LinkedHashMap<>();
    figures.put("rows", rows);
    switch (target) {
      case BINARY, MULTICLASS -> {
        putIfDefined(figures, "logloss", loss / weight);
        putIfDefined(figures, "auc", auc());
        putIfDefined(figures, "accuracy", correct / weight);
      }
      case REGRESSION ->
          putIfDefined(figures, "rmse", Math.sqrt(loss / weight) * label.deviation());
      case CLUSTER -> putIfDefined(figures, "inertia", loss);
      case PROJECTION -> putIfDefined(figures, "reconstructionError", loss / weight);
    }
    return figures;
  }

  /**
   * The figures, beside those of the one prediction for all rows that has the lowest loss on them.
   */
  EpochScore score(Target target, Encoding.Scale label) {
    Map<String, Number> constant = new LinkedHashMap<>();
    if (target.hasClasses()) {
      putIfDefined(
          constant,
          "logloss",
          Arrays.stream(labels)
              .filter(each -> each > 0)
              .map(each -> -each / weight * StrictMath.log(each / weight))
              .sum());
      putIfDefined(constant, "accuracy", Doubles.max(labels) / weight);
    } else if (target == Target.REGRESSION) {
      double mean = labels[0] / weight;
      putIfDefined(
          constant,
          "rmse",
          Math.sqrt(Math.max(0, labels[1] / weight - mean * mean)) * label.deviation());
    }
    double meanLoss = weight > 0 ? loss / weight : 0;
    return new EpochScore(
        target == Target.REGRESSION ? Math.sqrt(meanLoss) * label.deviation() : meanLoss,
        figures(target, label),
        constant);
  }

  /** The chance that a positive row outscores a negative one, counting a tie as half. */
  private double auc() {
    double positives = 0;
    double negatives = 0;
    double wins = 0;
    for (double[] bin : bins.values()) {
      wins += bin[0] * (negatives + bin[1] / 2);
      positives += bin[0];
      negatives += bin[1];
    }
    return wins / (positives * negatives);
  }

  /** AUC needs both classes, and a mean needs some weight. */
  private static void putIfDefined(Map<String, Number> figures, String name, double value) {
    if (Double.isFinite(value)) {
      figures.put(name, Math.rint(value * 1e6) / 1e6);
    }
  }
}
