package io.weft.engine.validation;

import com.google.common.primitives.Doubles;
import io.weft.api.Batch;
import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.features.Packed;
import io.weft.core.training.GroupScores;
import io.weft.core.training.LaneScores;
import io.weft.core.training.ScoreHistogram;
import io.weft.engine.model.ClassScores;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the metrics of one lane's scores: the loss, the correct predictions, and what the other
 * measures are made from.
 */
final class MetricAccumulator {
  /** A lane's histogram passes through an agent with little memory. */
  private static final int MOST_BINS = 1 << 16;

  /** So does its confusion matrix. */
  private static final int MOST_CONFUSED_CLASSES = 256;

  private final Target target;
  private final int width;
  private final @Nullable ScoreHistogram histogram;
  private final double[] confusion;
  private final double[] labels;
  private long rows;
  private double weight;
  private double loss;
  private double correct;
  private double absoluteError;

  /** Without {@code inFull} it keeps no histogram and no confusion matrix. */
  MetricAccumulator(Target target, int width, boolean inFull) {
    this.target = target;
    this.width = width;
    histogram = inFull && target == Target.BINARY ? new ScoreHistogram(MOST_BINS) : null;
    confusion =
        new double
            [inFull && target == Target.MULTICLASS && width <= MOST_CONFUSED_CLASSES
                ? width * width
                : 0];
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
        case REGRESSION -> {
          loss += share * (scores[at] - label) * (scores[at] - label);
          absoluteError += share * Math.abs(scores[at] - label);
        }
        case CLUSTER, PROJECTION -> loss += share * scores[at + width - 1];
      }
    }
  }

  LaneScores ofLane(int lane, @Nullable GroupScores groups) {
    return new LaneScores(
        lane,
        rows,
        weight,
        loss,
        correct,
        histogram == null ? Packed.NONE : histogram.pack(),
        List.copyOf(Doubles.asList(labels)),
        absoluteError,
        Packed.of(confusion),
        groups);
  }

  private void addClasses(float[] scores, int at, int label, double share) {
    int best = ClassScores.best(scores, at, width);
    loss += share * (ClassScores.logSum(scores, at, width) - scores[at + label]);
    correct += best == label ? share : 0;
    if (confusion.length > 0) {
      confusion[label * width + best] += share;
    }
  }

  private void addBinary(float score, boolean isPositive, double share) {
    double margin = isPositive ? score : -score;
    loss += share * (Math.max(-margin, 0) + StrictMath.log1p(StrictMath.exp(-Math.abs(margin))));
    correct += (score > 0) == isPositive ? share : 0;
    if (histogram != null) {
      histogram.add(score, isPositive ? share : 0, isPositive ? 0 : share);
    }
  }
}
