package io.weft.ps.table;

import io.weft.api.Table;

/**
 * Moves one table's weights. A row is {@code width} weights, then {@code width} numbers for each of
 * the optimizer's {@link #states}; a dense table is one long row.
 *
 * <p>A sparse row is touched only by the batches that hold its key. So that the objective is still
 * the one stated, a touch pays the penalties of all the updates since the last one.
 *
 * <p>Only exactly rounded arithmetic is used, so results do not depend on the JIT.
 */
abstract sealed class Optimizer {
  final float baseRate;
  final float l1;
  final float l2;

  /** Turns the summed gradient into a mean. */
  float scale;

  float rate;
  long updates;

  private Optimizer(Learning learning, Table table) {
    boolean penalized = table.update() == Table.Update.PENALIZED;
    this.baseRate = (float) learning.rate();
    this.l1 = penalized ? (float) learning.l1() : 0;
    this.l2 = penalized ? (float) learning.l2() : 0;
  }

  static Optimizer of(Learning learning, Table table) {
    if (table.update() == Table.Update.SUMMED) {
      return new Sum(learning, table);
    }
    return switch (learning.optimizer()) {
      case SGD -> new Sgd(learning, table);
      case ADAGRAD -> new AdaGrad(learning, table);
      case FTRL -> new Ftrl(learning, table);
      case ADAM -> new Adam(learning, table);
    };
  }

  /** The numbers kept beside each weight. */
  abstract int states();

  /**
   * Updates one row.
   *
   * @param elapsed the updates since this row's last, counting this one
   */
  abstract void apply(float[] row, int at, int width, float[] gradient, int from, float elapsed);

  /** Whether {@link #apply} uses {@code elapsed}, so that a row must record its last update. */
  boolean needsElapsed() {
    return l1 > 0 || l2 > 0;
  }

  /** Called once for each update, before its rows. */
  void begin(Step step) {
    scale = 1f / step.rows();
    rate = (float) (baseRate * step.remaining());
    updates = step.number();
  }

  /** The proximal step of both penalties, which cannot overshoot zero however large it is. */
  final float shrink(float weight, float size) {
    return Math.copySign(Math.max(Math.abs(weight) - size * l1, 0), weight) / (1 + size * l2);
  }

  private static final class Sum extends Optimizer {
    Sum(Learning learning, Table table) {
      super(learning, table);
    }

    @Override
    int states() {
      return 0;
    }

    @Override
    void apply(float[] row, int at, int width, float[] gradient, int from, float elapsed) {
      Parameters.addTo(row, at, gradient, from, width);
    }
  }

  private static final class Sgd extends Optimizer {
    Sgd(Learning learning, Table table) {
      super(learning, table);
    }

    @Override
    int states() {
      return 0;
    }

    @Override
    void apply(float[] row, int at, int width, float[] gradient, int from, float elapsed) {
      for (int j = 0; j < width; j++) {
        row[at + j] = shrink(row[at + j] - rate * scale * gradient[from + j], rate * elapsed);
      }
    }
  }

  private static final class AdaGrad extends Optimizer {
    AdaGrad(Learning learning, Table table) {
      super(learning, table);
    }

    @Override
    int states() {
      return 1;
    }

    @Override
    void apply(float[] row, int at, int width, float[] gradient, int from, float elapsed) {
      for (int j = 0; j < width; j++) {
        float g = scale * gradient[from + j];
        float squares = row[at + width + j] + g * g;
        // One row's worth is added, so that a feature seen once does not take a full step.
        float size = rate / ((float) Math.sqrt(squares) + scale);
        row[at + j] = shrink(row[at + j] - size * g, size * elapsed);
        row[at + width + j] = squares;
      }
    }
  }

  /** FTRL-Proximal. It solves for the weight afresh, so the penalties grow with the updates. */
  private static final class Ftrl extends Optimizer {
    Ftrl(Learning learning, Table table) {
      super(learning, table);
    }

    @Override
    int states() {
      return 2;
    }

    @Override
    boolean needsElapsed() {
      return false;
    }

    @Override
    void apply(float[] row, int at, int width, float[] gradient, int from, float elapsed) {
      for (int j = 0; j < width; j++) {
        float g = scale * gradient[from + j];
        // Kept in place of the sum of squares' root; 0 before the first touch, which makes the
        // first weight, whatever it is, the centre of the first proximal term.
        float before = row[at + 2 * width + j];
        float root = Math.max(before - scale, 0);
        float after = (float) Math.sqrt(root * root + g * g) + scale;
        float z = row[at + width + j] + g - (after - before) / baseRate * row[at + j];
        float pull = Math.max(Math.abs(z) - l1 * updates, 0);
        row[at + j] = Math.copySign(pull, -z) / (after / baseRate + l2 * updates);
        row[at + width + j] = z;
        row[at + 2 * width + j] = after;
      }
    }
  }

  /** Adam, whose moments for a sparse row move only when the row is touched. */
  private static final class Adam extends Optimizer {
    private static final float BETA1 = 0.9f;
    private static final float BETA2 = 0.999f;
    private static final float EPSILON = 1e-8f;

    private float meanBias;
    private float squareBias;

    Adam(Learning learning, Table table) {
      super(learning, table);
    }

    @Override
    int states() {
      return 2;
    }

    @Override
    void begin(Step step) {
      super.begin(step);
      meanBias = (float) (1 - StrictMath.pow(BETA1, (double) step.number()));
      squareBias = (float) (1 - StrictMath.pow(BETA2, (double) step.number()));
    }

    @Override
    void apply(float[] row, int at, int width, float[] gradient, int from, float elapsed) {
      for (int j = 0; j < width; j++) {
        float g = scale * gradient[from + j];
        float mean = BETA1 * row[at + width + j] + (1 - BETA1) * g;
        float square = BETA2 * row[at + 2 * width + j] + (1 - BETA2) * g * g;
        float size = rate / ((float) Math.sqrt(square / squareBias) + EPSILON);
        row[at + j] = shrink(row[at + j] - size * mean / meanBias, size * elapsed);
        row[at + width + j] = mean;
        row[at + 2 * width + j] = square;
      }
    }
  }
}
