package io.weft.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.weft.api.Batch;
import io.weft.api.PassTrainer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.Test;

/** k-means on clusters that were put there. */
public class KMeansTest {
  private final Random random = new Random(1);

  @Test
  public void everySeedFindsSmallClustersBesideALargeOne() {
    float[][] rows = new float[2100][2];
    for (int row = 0; row < rows.length; row++) {
      int cluster = row < 100 ? 1 + row % 5 : 0;
      rows[row][0] = 100 * cluster + (float) random.nextGaussian();
      rows[row][1] = (float) random.nextGaussian();
    }
    Model model = model(6, 2);
    for (int seed = 0; seed < 10; seed++) {
      Passes result = Passes.run(model, Passes.deal(rows, 300), seed);
      assertThat(result.last().done()).isTrue();
      assertThat(firstCoordinates(result, 2))
          .containsExactly(new double[] {0, 100, 200, 300, 400, 500}, within(1.0));
      assertThat(result.last().loss()).isCloseTo(2.0 * rows.length, withinPercentage(10));
    }
  }

  @Test
  public void theSeedDecidesTheModel() {
    float[][] rows = new float[1000][];
    Arrays.setAll(rows, row -> new float[] {random.nextFloat(), random.nextFloat()});
    Model model = model(7, 2);
    double[] first = Passes.run(model, Passes.deal(rows, 64), 1).last().state();
    assertThat(Passes.run(model, Passes.deal(rows, 64), 2).last().state()).isNotEqualTo(first);
    assertThat(Passes.run(model, Passes.deal(rows, 64), 1).last().state()).isEqualTo(first);
  }

  @Test
  public void aCentreIsTheWeightedMeanAndAWeightlessRowCountsForNothing() {
    MatrixBatch batch =
        new MatrixBatch(new float[][] {{0}, {4}, {100}, {1e6f}}).weighing(1, 3, 0.5f, 0);
    Passes result = Passes.run(model(2, 1), List.of(List.of(batch)), 1);
    assertThat(firstCoordinates(result, 1)).containsExactly(3, 100);
    assertThat(result.last().loss()).isEqualTo(9 + 3);
  }

  @Test
  public void aHugeSharedOffsetCostsNoPrecision() {
    float[][] rows = {{3e12f, 1}, {3e12f, 2}, {3e12f, 11}, {3e12f, 12}};
    assertThat(Passes.run(model(2, 2), Passes.deal(rows, 4), 1).last().loss()).isEqualTo(1);
  }

  @Test
  public void sparseRowsGiveTheClustersThatDenseOnesDo() {
    for (int features : new int[] {3, 300}) {
      float[][] rows = new float[60][features];
      for (int row = 0; row < rows.length; row++) {
        rows[row][row % 3] = 50 + row % 2 * 2;
      }
      assertThat(Passes.run(model(3, features), Passes.deal(rows, 7), 1).last().loss())
          .isEqualTo(60);
    }
  }

  @Test
  public void fewerDistinctRowsThanClustersAreFittedExactly() {
    float[][] rows = new float[900][];
    Arrays.setAll(rows, row -> new float[] {row == 5 ? 0.7f : row % 2 * 0.1f});
    Passes result = Passes.run(model(5, 1), Passes.deal(rows, 50), 1);
    assertThat(result.last().done()).isTrue();
    assertThat(result.last().loss()).isZero();
    assertThat(result.weights().get("centres")).containsOnly(0, 0.1f, 0.7f);
  }

  @Test
  public void anEmptyClusterMovesToAFarRow() {
    PassTrainer trainer = (PassTrainer) model(2, 1).learner();
    double[] state = {4, Double.MAX_VALUE, 1, 1000};
    List<Batch> lane = List.of(new MatrixBatch(new float[][] {{1}, {1}, {7}}));
    PassTrainer.Merged merged =
        trainer.merge(state, List.of(trainer.scan(state, lane, random)), random);
    assertThat(merged.state()).endsWith(3, 7);
    assertThat(merged.done()).isFalse();
  }

  @Test
  public void scoresAreTheClusterAndTheDistanceWithUnknownFeaturesAsZero() {
    Model model = model(2, 2);
    TableValues weights = new TableValues(model, 0).with("centres", 1, 1, 10, 0);
    assertThat(weights.scores(model, new MatrixBatch(new float[][] {{1, 3, 0}, {9, 0, 2}})))
        .containsExactly(0, 4, 1, 5);
    assertThat(weights.scores(model, new MatrixBatch(new float[] {9, 0, 2}))).containsExactly(1, 5);
    assertThat(weights.scores(model, new MatrixBatch(new float[] {0}))).containsExactly(0, 2);

    Model wide = model(1, 50);
    float[] row = new float[60];
    row[55] = 3;
    assertThat(new TableValues(wide, 0).with("centres", 2).scores(wide, new MatrixBatch(row)))
        .containsExactly(0, 13);
  }

  @Test
  public void aNanShows() {
    Model model = model(2, 1);
    float[][] rows = {{1}, {Float.NaN}, {5}};
    assertThat(Passes.run(model, Passes.deal(rows, 3), 1).last().loss()).isNaN();
    TableValues weights = new TableValues(model, 0).with("centres", 1, Float.NaN);
    assertThat(weights.scores(model, new MatrixBatch(rows[0]))[1]).isNaN();
    assertThat(weights.scores(model, new MatrixBatch(new float[] {0}))[1]).isNaN();
  }

  @Test
  public void tooFewPassesOrRowsAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Passes.run(model(1, 1), Passes.deal(new float[][] {{1}}, 1), 1, 3))
        .withMessageContainingAll("4 passes", "--epochs");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Passes.run(model(1, 1), List.of(List.of()), 1))
        .withMessageContaining("needs a row");
  }

  private static Model model(int k, int features) {
    return Model.load("kmeans", Map.of("k", "" + k), new Shape(0, 1, features, 1, 1, 0), null);
  }

  private static double[] firstCoordinates(Passes result, int features) {
    float[] centres = result.weights().get("centres");
    return IntStream.range(0, centres.length / features)
        .mapToDouble(c -> centres[c * features])
        .sorted()
        .toArray();
  }
}
