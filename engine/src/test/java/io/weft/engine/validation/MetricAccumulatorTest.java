package io.weft.engine.validation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.features.Packed;
import io.weft.core.training.LaneScores;
import io.weft.core.training.ScoreHistogram;
import io.weft.engine.input.LaneBatch;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.Test;

/** Validation's sums against their definitions. */
public class MetricAccumulatorTest {
  @Test
  public void logLossAndAccuracyAreWeightedSumsOverBatches() {
    Random random = new Random(1);
    MetricAccumulator metrics = new MetricAccumulator(Target.BINARY, 1, true);
    double loss = 0;
    double correct = 0;
    double total = 0;
    for (int batches = 0; batches < 10; batches++) {
      LaneBatch batch = new LaneBatch();
      float[] scores = new float[50];
      for (int row = 0; row < 30; row++) {
        int label = random.nextInt(2);
        float weight = 2 * random.nextFloat();
        scores[row] = 3 * (float) random.nextGaussian();
        batch.content().endRow(label, weight);
        double probability = 1 / (1 + Math.exp(-scores[row]));
        loss -= weight * Math.log(label == 1 ? probability : 1 - probability);
        correct += Math.round(probability) == label ? weight : 0;
        total += weight;
      }
      metrics.add(batch, scores);
    }
    LaneScores sums = metrics.ofLane(3, null);
    assertThat(sums.lane()).isEqualTo(3);
    assertThat(sums.rows()).isEqualTo(300);
    assertThat(new double[] {sums.loss(), sums.correct(), sums.weight()})
        .containsExactly(new double[] {loss, correct, total}, within(1e-8));
  }

  @Test
  public void eachScoreHasItsOwnBin() {
    MetricAccumulator metrics = new MetricAccumulator(Target.BINARY, 1, true);
    add(metrics, 1, 1, 1e30f);
    add(metrics, 0, 2, 40);
    add(metrics, 1, 4, 0.002f);
    add(metrics, 0, 8, 0);
    add(metrics, 1, 16, -1e30f);
    ScoreHistogram bins = new ScoreHistogram(100);
    bins.add(metrics.ofLane(0, null).bins());
    assertThat(
            IntStream.range(0, bins.size())
                .mapToObj(
                    bin -> bins.score(bin) + ": " + bins.positive(bin) + "/" + bins.negative(bin)))
        .containsExactly(
            "-1.0E30: 16.0/0.0",
            "0.0: 0.0/8.0",
            "0.002: 4.0/0.0",
            "40.0: 0.0/2.0",
            "1.0E30: 1.0/0.0");
    assertThat(metrics.ofLane(0, null).labels()).containsExactly(10.0, 21.0);
  }

  @Test
  public void aConfidentMistakeCostsItsScoreAndNotInfinity() {
    MetricAccumulator metrics = new MetricAccumulator(Target.BINARY, 1, true);
    add(metrics, 0, 1, 5000);
    add(metrics, 1, 1, 5000);
    assertThat(metrics.ofLane(0, null).loss()).isEqualTo(5000);
  }

  @Test
  public void severalClassesCostTheLogOfTheRightOnesProbability() {
    MetricAccumulator metrics = new MetricAccumulator(Target.MULTICLASS, 3, true);
    LaneBatch batch = new LaneBatch();
    batch.content().endRow(2, 1);
    batch.content().endRow(0, 1);

    metrics.add(batch, new float[] {0, 0, (float) Math.log(2), 0, 5000, 0});

    assertThat(metrics.ofLane(0, null).loss()).isCloseTo(Math.log(2) + 5000, within(1e-6));
    assertThat(metrics.ofLane(0, null).correct()).isEqualTo(1);
    assertThat(metrics.ofLane(0, null).confusion().toArray())
        .containsExactly(0, 1, 0, 0, 0, 0, 0, 0, 1);
  }

  @Test
  public void regressionSumsSquaredErrors() {
    MetricAccumulator metrics = new MetricAccumulator(Target.REGRESSION, 1, true);
    add(metrics, 10, 1, 7);
    add(metrics, -1, 0.5f, 1);
    assertThat(metrics.ofLane(0, null))
        .isEqualTo(
            new LaneScores(
                0, 2, 1.5, 11, 0, Packed.NONE, List.of(9.5, 100.5), 4, Packed.NONE, null));
  }

  @Test
  public void aScoreThatIsNotFiniteIsFatal() {
    for (float score : new float[] {Float.NaN, Float.NEGATIVE_INFINITY}) {
      assertThatThrownBy(() -> add(new MetricAccumulator(Target.BINARY, 1, true), 1, 1, score))
          .isInstanceOf(FatalException.class)
          .hasMessageContainingAll("score " + score, "--learning-rate");
    }
  }

  private static void add(MetricAccumulator metrics, float label, float weight, float score) {
    LaneBatch batch = new LaneBatch();
    batch.content().endRow(label, weight);
    metrics.add(batch, new float[] {score});
  }
}
