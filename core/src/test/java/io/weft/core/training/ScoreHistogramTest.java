package io.weft.core.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.Test;

public class ScoreHistogramTest {
  @Test
  public void scoresThatLieCloseTogetherKeepTheirOrder() {
    for (double spread : new double[] {1e-4, 1, 30}) {
      Random random = new Random(1);
      ScoreHistogram exact = new ScoreHistogram(1 << 20);
      ScoreHistogram merged = new ScoreHistogram(1 << 20);
      for (int lane = 0; lane < 3; lane++) {
        ScoreHistogram small = new ScoreHistogram(1 << 13);
        for (int row = 0; row < (lane == 0 ? 100 : 100_000); row++) {
          int positive = random.nextInt(2);
          // A third of the rows tie.
          float score =
              (float) (-3 + spread * (row % 3 == 0 ? 0.123 : random.nextGaussian() + positive));
          exact.add(score, positive, 1 - positive);
          small.add(score, positive, 1 - positive);
        }
        assertThat(small.size()).isLessThanOrEqualTo(1 << 13);
        merged.add(small.pack());
      }

      assertThat(auc(merged)).as("spread %s", spread).isCloseTo(auc(exact), within(2e-5));
    }
  }

  @Test
  public void theTwoZerosTie() {
    ScoreHistogram bins = new ScoreHistogram(10);
    bins.add(-0f, 1, 0);
    bins.add(0f, 0, 1);

    assertThat(auc(bins)).isEqualTo(0.5);
  }

  private static double auc(ScoreHistogram bins) {
    AucSum sum = new AucSum();
    IntStream.range(0, bins.size()).forEach(bin -> sum.add(bins.positive(bin), bins.negative(bin)));
    return sum.auc();
  }
}
