package io.weft.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import org.junit.Test;

/** PCA on points whose axes are known. */
public class PcaTest {
  @Test
  public void axesAndVariancesAreFoundFarFromTheOrigin() {
    // Each corner of a box whose half sides are 50, 5 and 1, many times over.
    float[][] rows = new float[4000][];
    for (int row = 0; row < rows.length; row++) {
      int a = row < 2000 ? 10 : -10;
      int b = row % 2 * 2 - 1;
      rows[row] = new float[] {1e7f + 3 * a + 4 * b, -1e7f - 4 * a + 3 * b, row / 2 % 2 * 2, 3e12f};
    }
    Passes result = Passes.run(model(2, 4), Passes.deal(rows, 99), 1);

    assertThat(result.last().done()).isTrue();
    assertThat(result.last().loss()).isCloseTo(4000, within(1e-3));
    assertThat(result.weights().get("mean")).containsExactly(1e7f, -1e7f, 1, 3e12f);
    assertThat(result.weights().get("components"))
        .containsExactly(new float[] {-0.6f, 0.8f, 0, 0, 0.8f, 0.6f, 0, 0}, within(1e-6f));
    assertThat(result.weights().get("variances"))
        .containsExactly(new float[] {2500f * 4000 / 3999, 25f * 4000 / 3999}, within(3e-4f));
  }

  @Test
  public void weightsCountAndTheirScaleDoesNot() {
    for (float scale : new float[] {1, 0.125f}) {
      MatrixBatch batch =
          new MatrixBatch(new float[][] {{0}, {4}, {1e6f}}).weighing(scale, 3 * scale, 0);
      TableValues weights = Passes.run(model(1, 1), List.of(List.of(batch)), 1).weights();
      assertThat(weights.get("mean")).containsExactly(3);
      assertThat(weights.get("variances")).containsExactly(6);
    }
  }

  @Test
  public void scoresAreCoordinatesAndWhatTheyMissWithUnknownFeaturesAsZero() {
    Model model = model(1, 2);
    TableValues weights =
        new TableValues(model, 0).with("mean", 1, 1).with("components", 0.6f, 0.8f);
    float[][] rows = {{4, 5, 0}, {0, 8, 2}};
    assertThat(weights.scores(model, new MatrixBatch(rows)))
        .containsExactly(new float[] {5, 0, 5, 29}, within(1e-5f));
    assertThat(weights.scores(model, new MatrixBatch(rows[1])))
        .containsExactly(new float[] {5, 29}, within(1e-5f));
  }

  @Test
  public void aNanShows() {
    Passes result =
        Passes.run(model(2, 2), Passes.deal(new float[][] {{1, 2}, {Float.NaN, 3}}, 2), 1);
    assertThat(result.last().loss()).isNaN();
    assertThat(result.weights().get("variances")[0]).isNaN();
  }

  @Test
  public void oneRowIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Passes.run(model(1, 1), Passes.deal(new float[][] {{1}}, 1), 1))
        .withMessageContaining("two rows");
  }

  private static Model model(int components, int features) {
    return Model.load(
        "pca", Map.of("components", "" + components), new Shape(0, 1, features, 1, 1, 0), null);
  }
}
