package io.weft.engine.validation;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import io.weft.api.Batch;
import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.features.Packed;
import io.weft.core.training.LaneScores;
import io.weft.engine.model.ClassScores;
import java.util.List;
import java.util.stream.DoubleStream;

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
  private final double[] labels;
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
    labels = new double[target == Target.MULTICLASS ? width : 2];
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
      if (target.hasClasses()) {
        labels[(int) label] += share;
      } else {
        labels[0] += share * label;
        labels[1] += share * label * label;
      }
      switch (target) {
        case BINARY -> addBinary(scores[at], label == 1, share);
        case MULTICLASS -> addClasses(scores, at, (int) label, share);
        case REGRESSION -> loss += share * (scores[at] - label) * (scores[at] - label);
        case CLUSTER, PROJECTION -> loss += share * scores[at + width - 1];
      }
    }
  }

  LaneScores ofLane(int lane) {
    DoubleStream.Builder bins = DoubleStream.builder();
    for (int bin = 0; bin < positive.length; bin++) {
      if (positive[bin] + negative[bin] > 0) {
        bins.add(bin).add(positive[bin]).add(negative[bin]);
      }
    }
    return new LaneScores(
        lane,
        rows,
        weight,
        loss,
        correct,
        Packed.of(bins.build().toArray()),
        List.copyOf(Doubles.asList(labels)));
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
