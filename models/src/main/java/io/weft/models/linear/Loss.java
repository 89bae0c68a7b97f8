package io.weft.models.linear;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.models.common.ParallelLoop;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The losses that the gradient models share, one for each kind of label. */
public enum Loss {
  LOGISTIC(Target.BINARY) {
    @Override
    double ofRow(float[] scores, int at, int width, float label, float weight) {
      float score = scores[at];
      // Written in terms of exp(-|score|), which cannot overflow.
      double tail = StrictMath.exp(-Math.abs(score));
      double probability = (score >= 0 ? 1 : tail) / (1 + tail);
      scores[at] = (float) (weight * (probability - label));
      return Math.max(score, 0) - score * label + StrictMath.log1p(tail);
    }
  },

  /** Half the squared error. */
  SQUARED(Target.REGRESSION) {
    @Override
    double ofRow(float[] scores, int at, int width, float label, float weight) {
      double error = (double) scores[at] - label;
      scores[at] = (float) (weight * error);
      return error * error / 2;
    }
  },

  SOFTMAX(Target.MULTICLASS) {
    @Override
    double ofRow(float[] scores, int at, int width, float label, float weight) {
      double top = scores[at];
      for (int j = 1; j < width; j++) {
        top = Math.max(top, scores[at + j]);
      }
      int right = at + (int) label;
      double belowTop = top - scores[right];
      double sum = 0;
      for (int j = at; j < at + width; j++) {
        // The exponent stops at -40, or a tiny probability could end as a subnormal float, on which
        // processors are slow.
        scores[j] = (float) StrictMath.exp(Math.max(scores[j] - top, -40));
        sum += scores[j];
      }
      for (int j = at; j < at + width; j++) {
        scores[j] = (float) (weight * (scores[j] / sum - (j == right ? 1 : 0)));
      }
      return belowTop + StrictMath.log(sum);
    }
  };

  /** For {@link ParallelLoop}: an exponential takes as long as a copy of this many numbers. */
  private static final int COST_PER_SCORE = 64;

  private final Target target;

  Loss(Target target) {
    this.target = target;
  }

  /** The loss that {@code --param task} names. The first of those allowed is the default. */
  public static Loss ofTask(Setup setup, Loss... allowed) {
    List<String> tasks =
        Stream.of(allowed).map(loss -> loss.target.name().toLowerCase(Locale.ROOT)).toList();
    String task = setup.text("task", tasks.get(0));
    int found = tasks.indexOf(task.strip());
    if (found < 0) {
      throw new IllegalArgumentException(
          "--param task is \"%s\". It must be one of %s."
              .formatted(task, String.join(", ", tasks)));
    }
    return allowed[found];
  }

  Target target() {
    return target;
  }

  /** How many scores a row has. */
  int width(Setup setup) {
    if (this != SOFTMAX) {
      return 1;
    }
    if (setup.classes() < 2 || setup.classes() > Table.MAX_SPARSE_WIDTH) {
      throw new IllegalArgumentException(
          "The number of classes in the input is %s. It must be from 2 to %s: check --label."
              .formatted(setup.classes(), Table.MAX_SPARSE_WIDTH));
    }
    return setup.classes();
  }

  /**
   * Returns the batch's weighted loss, and replaces each score with its slope: the derivative of
   * that loss with respect to the score.
   */
  double toSlopes(Batch batch, float[] scores, int width, ParallelLoop loop) {
    double[] losses = new double[batch.rows()];
    loop.run(
        losses.length,
        width * COST_PER_SCORE,
        (from, to) -> {
          for (int row = from; row < to; row++) {
            float weight = batch.weight(row);
            losses[row] = weight * ofRow(scores, row * width, width, batch.label(row), weight);
          }
        });
    // Added in order, so that the sum does not depend on the number of threads.
    double sum = 0;
    for (double loss : losses) {
      sum += loss;
    }
    return sum;
  }

  /** Returns one row's unweighted loss, and leaves the weighted slopes in place of its scores. */
  abstract double ofRow(float[] scores, int at, int width, float label, float weight);
}
