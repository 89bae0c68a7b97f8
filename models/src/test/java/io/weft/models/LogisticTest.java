package io.weft.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import io.weft.api.Batch;
import io.weft.api.Table;
import io.weft.api.Trainer;
import io.weft.api.Values;
import java.util.Arrays;
import java.util.Random;
import org.junit.Test;

/** The logistic model against the textbook's formulas. */
public class LogisticTest {
  private final Trainer trainer = new Logistic();

  @Test
  public void theGradientIsTheSlopeOfTheWeightedLoss() {
    Random random = new Random(1);
    for (int trial = 0; trial < 20; trial++) {
      Grid batch = Grid.random(random, 12, 5);
      float[] point = new float[6];
      for (int i = 0; i < point.length; i++) {
        point[i] = (float) random.nextGaussian();
      }
      Numbers gradient = Numbers.of(new float[6]);

      double loss = trainer.gradient(batch, Numbers.of(point), gradient);

      assertThat(loss).isCloseTo(batch.loss(point, 0, 0), within(1e-4));
      for (int i = 0; i < point.length; i++) {
        double slope = (batch.loss(point, i, 1e-5) - batch.loss(point, i, -1e-5)) / 2e-5;
        assertThat((double) (i < 5 ? gradient.weights()[i] : gradient.bias()[0]))
            .isCloseTo(slope, within(1e-4));
      }
    }
  }

  @Test
  public void extremeScoresGiveAFiniteLossAndABoundedGradient() {
    for (float score : new float[] {50, -50, 800, -800, 1e30f, -1e30f}) {
      for (float label : new float[] {0, 1}) {
        Grid batch = new Grid(new float[][] {{1}}, new float[] {label}, new float[] {2});
        Numbers gradient = Numbers.of(0, 0);

        double loss = trainer.gradient(batch, Numbers.of(score, 0), gradient);

        boolean right = (score > 0) == (label == 1);
        assertThat(loss).isCloseTo(right ? 0 : 2.0 * Math.abs(score), within(1e-9));
        assertThat(gradient.weights()[0])
            .isCloseTo(right ? 0 : 2 * Math.signum(score), within(1e-9f));
      }
    }
  }

  @Test
  public void aPredictionIsTheLogOddsWhateverTheRowsWeight() {
    Grid batch = new Grid(new float[][] {{1, 2}, {0, -1}}, new float[] {1, 0}, new float[] {0, 9});
    float[] scores = new float[2];
    trainer.predict(batch, Numbers.of(3, 0.25f, -1), scores);
    assertThat(scores).containsExactly(2.5f, -1.25f);
  }

  private record Numbers(float[] weights, float[] bias) implements Values {
    /** The bias comes last. */
    static Numbers of(float... point) {
      return new Numbers(
          Arrays.copyOf(point, point.length - 1), new float[] {point[point.length - 1]});
    }

    @Override
    public float[] of(Table table) {
      return table.isSparse() ? weights : bias;
    }
  }

  /** Rows that hold every feature, last slot first, so that an entry is not its slot. */
  private record Grid(float[][] x, float[] labels, float[] weights) implements Batch {
    static Grid random(Random random, int rows, int slots) {
      Grid grid = new Grid(new float[rows][slots], new float[rows], new float[rows]);
      for (int row = 0; row < rows; row++) {
        grid.labels[row] = random.nextInt(2);
        grid.weights[row] = row == 0 ? 0 : 3 * random.nextFloat();
        for (int slot = 0; slot < slots; slot++) {
          grid.x[row][slot] = (float) random.nextGaussian();
        }
      }
      return grid;
    }

    /** The loss once one of the point's numbers has been nudged. */
    double loss(float[] point, int nudged, double by) {
      double loss = 0;
      for (int row = 0; row < rows(); row++) {
        double score = 0;
        for (int i = 0; i < point.length; i++) {
          score += (point[i] + (i == nudged ? by : 0)) * (i < slots() ? x[row][i] : 1);
        }
        loss += weights[row] * Math.log(1 + Math.exp(labels[row] == 1 ? -score : score));
      }
      return loss;
    }

    @Override
    public int rows() {
      return x.length;
    }

    @Override
    public float label(int row) {
      return labels[row];
    }

    @Override
    public float weight(int row) {
      return weights[row];
    }

    @Override
    public int start(int row) {
      return row * slots();
    }

    @Override
    public int end(int row) {
      return start(row + 1);
    }

    @Override
    public int slot(int entry) {
      return slots() - 1 - entry % slots();
    }

    @Override
    public float value(int entry) {
      return x[entry / slots()][slot(entry)];
    }

    @Override
    public int slots() {
      return x[0].length;
    }

    @Override
    public long key(int slot) {
      return slot;
    }
  }
}
