package io.weft.engine.validation;

import com.google.common.primitives.Ints;
import io.weft.api.Batch;
import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.training.LaneScores;
import io.weft.engine.model.ClassScores;
import java.util.ArrayList;
import java.util.List;

/**
 * Adds up the metrics of one lane's scores: the loss, the correct predictions and the histogram for
 * AUC.
 */
final class MetricAccumulator {
  /** AUC comes from a histogram of log-odds from -32 to 32; scores in one bin count as tied. */
  private static final int BINS_PER_UNIT = 1024;

  private static final int BINS = 64 * BINS_PER_UNIT;

  private final Target target;
  private final int width;
  private final double[] positive;
  private final double[] negative;
  private long rows;
  private double weight;
  private double loss;
  private double correct;

  /** Without {@code withAuc} no histogram is allocated, which suits a small sample of rows. */
  MetricAccumulator(Target target, int width, boolean withAuc) {
    this.target = target;
    this.width = width;
    positive = new double[withAuc && target == Target.BINARY ? BINS : 0];
    negative = new double[positive.length];
  }

  long rows() {
    return rows;
  }

  void add(Batch batch, float[] scores) {
    for (int i = 0; i < batch.rows() * width; i++) {
      if (!Float.isFinite(scores[i])) {
        throw new FatalException(
            "The model gave a validation row the score %s. Lower --learning-rate, or scale the features down."
                .formatted(scores[i]));
      }
    }
    for (int row = 0; row < batch.rows(); row++) {
      int at = row * width;
      double label = batch.label(row);
      double share = batch.weight(row);
      rows++;
      weight += share;
      switch (target) {
        case BINARY -> addBinary(scores[at], label == 1, share);
        case MULTICLASS -> addClasses(scores, at, (int) label, share);
        case REGRESSION -> loss += share * (scores[at] - label) * (scores[at] - label);
        case CLUSTER, PROJECTION -> loss += share * scores[at + width - 1];
      }
    }
  }

  LaneScores ofLane(int lane) {
    List<LaneScores.Bin> bins = new ArrayList<>();
    for (int bin = 0; bin < positive.length; bin++) {
      if (positive[bin] + negative[bin] > 0) {
        bins.add(new LaneScores.Bin(bin, positive[bin], negative[bin]));
      }
    }
    return new LaneScores(lane, rows, weight, loss, correct, bins);
  }

  private void addClasses(float[] scores, int at, int label, double share) {
    int best = ClassScores.best(scores, at, width);
    loss += share * (ClassScores.logSum(scores, at, width) - scores[at + label]);
    correct += best == label ? share : 0;
  }

  private void addBinary(double score, boolean isPositive, double share) {
    double margin = isPositive ? score : -score;
    loss += share * (Math.max(-margin, 0) + StrictMath.log1p(StrictMath.exp(-Math.abs(margin))));
    correct += (score > 0) == isPositive ? share : 0;
    if (positive.length > 0) {
      int bin =
          Ints.constrainToRange((int) Math.floor(score * BINS_PER_UNIT + BINS * 0.5), 0, BINS - 1);
      (isPositive ? positive : negative)[bin] += share;
    }
  }
}
