package io.weft.am.coordinator.builtin;

import io.weft.api.Target;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneScores;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** Adds up the lanes' scores, and makes the summary's validation figures from them. */
public final class ValidationMetrics {
  private final TreeMap<Integer, double[]> bins = new TreeMap<>();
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
    for (LaneScores.Bin bin : lane.bins()) {
      double[] sums = bins.computeIfAbsent(bin.index(), index -> new double[2]);
      sums[0] += bin.positive();
      sums[1] += bin.negative();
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
