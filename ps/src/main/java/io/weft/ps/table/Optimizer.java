package io.weft.ps.table;

import com.google.common.base.Ascii;
import io.weft.api.Table;
import io.weft.core.settings.OptimizerKind;
import io.weft.core.settings.Options;
import io.weft.core.training.LearningSettings;
import java.util.Arrays;

/**
 * Moves one table's weights. A row is {@code width} weights, then {@code width} numbers for each of
 * the optimizer's {@link #states}; a dense table is one long row.
 *
 * <p>A sparse row is updated only by the batches that hold its key. The L1 and L2 penalties are due
 * at every update of the model, so a row's update also applies the penalties for those that it has
 * missed.
 *
 * <p>Only exactly rounded arithmetic is used, so results do not depend on the JIT. Each loop does
 * little, because the JIT does not vectorize a loop with a long body.
 */
final class Optimizer {
  private static final float BETA1 = 0.9f;
  private static final float BETA2 = 0.999f;
  private static final float EPSILON = 1e-8f;

  /**
   * Adam's moments for a unit that has gone quiet would decay into subnormal floats, on which
   * processors are slow. Adding this and taking it away rounds those to zero.
   */
  private static final float TINY = 1e-20f;

  /**
   * The share of the squared gradients that a job takes over from the one before. If they all
   * counted for ever, the steps would shrink along a chain of jobs until it no longer followed the
   * data.
   */
  private static final double SQUARES_KEPT = 0.9;

  private final LearningSettings learning;
  private final OptimizerKind kind;
  private final boolean onlyAdds;
  private final float baseRate;
  private final float l1;
  private final float l2;

  /** Turns the summed gradient into a mean. */
  private float scale;

  /** About one row's share of that mean. */
  private float oneRow;

  private float rate;
  private long updates;
  private float meanBias;
  private float squareBias;

  Optimizer(LearningSettings learning, Table table) {
    boolean penalized = table.update() == Table.Update.PENALIZED;
    this.onlyAdds = table.update() == Table.Update.SUMMED;
    // A table whose updates are plain sums is treated as SGD, so that it keeps no state.
    this.kind =
        onlyAdds
            ? OptimizerKind.SGD
            : table
                .optimizer()
                .map(own -> OptimizerKind.valueOf(Ascii.toUpperCase(own.name())))
                .orElse(learning.options().get(Options.OPTIMIZER));
    this.baseRate =
        table.optimizer().map(Table.Optimizer::learningRate).orElse(learning.rate()).floatValue();
    this.learning = learning;
    this.l1 = penalized ? learning.options().get(Options.L1).floatValue() : 0;
    this.l2 = penalized ? (float) learning.l2(table) : 0;
  }

  /** The numbers kept beside each weight. */
  int states() {
    return switch (kind) {
      case SGD -> 0;
      case ADAGRAD -> 1;
      case FTRL, ADAM -> 2;
    };
  }

  /** What a saved state is called, so that no other optimizer takes it for its own. */
  String stateName(Table table) {
    return table.name() + ":" + Ascii.toLowerCase(kind.name());
  }

  /**
   * Adapts the state that an earlier job saved for one weight.
   *
   * @param at where the weight lies. Each of its states lies {@code step} further on
   * @param batchRatio that job's rows in an update over this one's, since a gradient is a mean
   */
  void inherit(float[] numbers, int at, int step, double batchRatio) {
    if (kind == OptimizerKind.ADAGRAD) {
      numbers[at + step] *= (float) (SQUARES_KEPT * batchRatio * batchRatio);
    } else if (kind == OptimizerKind.FTRL) {
      numbers[at + 2 * step] *= (float) (Math.sqrt(SQUARES_KEPT) * batchRatio);
      // The penalties start again with this job, so the sum is made to give the saved weight.
      numbers[at + step] = -numbers[at] * numbers[at + 2 * step] / baseRate;
    }
  }

  /** Whether an update is a plain sum, which a dense table does in place. */
  boolean onlyAdds() {
    return onlyAdds;
  }

  /** Whether {@link #apply} uses {@code elapsed}, so that a row must record its last update. */
  boolean needsElapsed() {
    return kind != OptimizerKind.FTRL && (l1 > 0 || l2 > 0);
  }

  /** Called once for each update, before its rows. */
  void begin(Step step) {
    oneRow = 1f / step.rows();
    scale = 1f / (step.rows() * (float) learning.rowWeight());
    rate = (float) (baseRate * learning.shareOfRate(step.remaining()));
    updates = step.number();
    if (kind == OptimizerKind.ADAM) {
      meanBias =
          (float) (1 - StrictMath.pow(BETA1, (double) (step.number() + learning.earlierUpdates())));
      squareBias =
          (float) (1 - StrictMath.pow(BETA2, (double) (step.number() + learning.earlierUpdates())));
    }
  }

  /**
   * Updates the first {@code count} weights of a buffer, and their state, by the gradient that
   * starts at {@code from}. Several threads may call it at once, each with its own buffer.
   */
  void apply(OptimizerBuffer buffer, float[] gradient, int from, int count) {
    System.arraycopy(gradient, from, buffer.gradient, 0, count);
    if (onlyAdds) {
      RowArrays.add(buffer.gradient, buffer.weights, 0, count);
      return;
    }

    switch (kind) {
      case SGD -> sgd(buffer, count);
      case ADAGRAD -> adaGrad(buffer, count);
      case FTRL -> ftrl(buffer, count);
      case ADAM -> adam(buffer, count);
    }
  }

  private void sgd(OptimizerBuffer buffer, int count) {
    multiply(buffer.gradient, count, scale);
    Arrays.fill(buffer.rates, 0, count, rate);
    descend(buffer, count);
  }

  private void adaGrad(OptimizerBuffer buffer, int count) {
    float[] g = buffer.gradient;
    float[] squares = buffer.firstState;
    float[] rates = buffer.rates;
    float most = rate;
    // About one row's gradient is added to the divisor, so that a feature seen once does not take a
    // full step.
    float floor = oneRow;
    multiply(g, count, scale);
    for (int j = 0; j < count; j++) {
      squares[j] += g[j] * g[j];
      rates[j] = most / ((float) Math.sqrt(squares[j]) + floor);
    }
    descend(buffer, count);
  }

  /**
   * FTRL-Proximal. It solves for each weight afresh from the sum of all its gradients, so the
   * penalties are multiplied by the number of updates.
   */
  private void ftrl(OptimizerBuffer buffer, int count) {
    float[] w = buffer.weights;
    float[] g = buffer.gradient;
    float[] z = buffer.firstState;
    // FTRL's second state is stored as the denominator of the last update's step size. It is 0 for
    // a new weight, so the first update starts from the weight's initial value, whatever that is.
    float[] before = buffer.secondState;
    float[] after = buffer.rates;
    float floor = oneRow;
    multiply(g, count, scale);
    for (int j = 0; j < count; j++) {
      float root = Math.max(before[j] - floor, 0);
      after[j] = (float) Math.sqrt(root * root + g[j] * g[j]) + floor;
    }
    for (int j = 0; j < count; j++) {
      z[j] = z[j] + g[j] - (after[j] - before[j]) / baseRate * w[j];
    }
    float lasso = l1 * updates;
    float ridge = l2 * updates;
    for (int j = 0; j < count; j++) {
      w[j] = (clamp(z[j], lasso) - z[j]) / (after[j] / baseRate + ridge);
    }
    System.arraycopy(after, 0, before, 0, count);
  }

  /** Adam. A sparse row's moments change only in the updates that hold its key. */
  private void adam(OptimizerBuffer buffer, int count) {
    float[] g = buffer.gradient;
    float[] means = buffer.firstState;
    float[] squares = buffer.secondState;
    float[] rates = buffer.rates;
    float most = rate;
    float meanScale = 1 / meanBias;
    float squareScale = 1 / squareBias;
    multiply(g, count, scale);
    for (int j = 0; j < count; j++) {
      squares[j] = BETA2 * squares[j] + (1 - BETA2) * g[j] * g[j] + TINY - TINY;
    }
    for (int j = 0; j < count; j++) {
      means[j] = BETA1 * means[j] + (1 - BETA1) * g[j] + TINY - TINY;
      g[j] = means[j] * meanScale;
    }
    for (int j = 0; j < count; j++) {
      rates[j] = most / ((float) Math.sqrt(squares[j] * squareScale) + EPSILON);
    }
    descend(buffer, count);
  }

  /** Steps against the gradient at each weight's own rate, then applies the L1 and L2 penalties. */
  private void descend(OptimizerBuffer buffer, int count) {
    float[] w = buffer.weights;
    float[] rates = buffer.rates;
    float[] elapsed = buffer.elapsed;
    float[] g = buffer.gradient;
    for (int j = 0; j < count; j++) {
      w[j] -= rates[j] * g[j];
      rates[j] *= elapsed[j];
    }
    // Proximal steps, which cannot overshoot zero however large they are.
    if (l1 > 0) {
      for (int j = 0; j < count; j++) {
        w[j] -= clamp(w[j], rates[j] * l1);
      }
    }
    if (l2 > 0) {
      for (int j = 0; j < count; j++) {
        w[j] /= 1 + rates[j] * l2;
      }
    }
  }

  private static float clamp(float value, float limit) {
    return Math.max(-limit, Math.min(value, limit));
  }

  /**
   * Scales a gradient. Adding zero turns -0 into 0: which of them a sum has may depend on how the
   * workers shared its lanes.
   */
  private static void multiply(float[] numbers, int count, float factor) {
    for (int j = 0; j < count; j++) {
      numbers[j] = numbers[j] * factor + 0f;
    }
  }
}
