package io.weft.models;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.Test;

/** The documented formulas, on numbers small enough to follow. Sparse tables list key 0 last. */
public class ScoreTest {
  private static final Shape SHAPE = new Shape(2, 2, 3, 3, 1, 0);

  @Test
  public void aLogisticScoreIsTheLogOddsWhateverTheRowsWeight() {
    Model model = Model.load("logistic", Map.of(), SHAPE, null);
    TableValues weights = new TableValues(model, 2).with("weights", 0.25f, 3).with("bias", -1);
    MatrixBatch batch = new MatrixBatch(new float[] {1, 2}, new float[] {0, -1}).weighing(0, 9);
    assertThat(weights.scores(model, batch)).containsExactly(2.5f, -1.25f);
  }

  @Test
  public void fmAddsEveryPairOnce() {
    Model model = Model.load("fm", Map.of("factors", "2"), SHAPE, null);
    TableValues weights =
        new TableValues(model, 3).with("bias", 1).with("embeddings", 5, 6, 3, 4, 1, 2);
    assertThat(weights.scores(model, new MatrixBatch(new float[] {1, 2, -1})))
        .containsExactly(1 + 2 * 11 - 17 - 2 * 39);
  }

  @Test
  public void mlpRectifiesItsHiddenLayerAndNotItsScore() {
    Model model = Model.load("mlp", Map.of("task", "binary", "hidden", "2"), SHAPE, null);
    TableValues weights =
        new TableValues(model, 2)
            .with("layer1", 1, -4, 2, 1)
            .with("bias1", 1, 1)
            .with("layer2", -2, 100)
            .with("bias2", 3);
    assertThat(weights.scores(model, new MatrixBatch(new float[] {1, 2})))
        .containsExactly(5 * -2 + 3);
  }

  @Test
  public void deepfmSumsEmbeddingsByColumnAndDoesNotRectifyThem() {
    Model model = Model.load("deepfm", Map.of("factors", "1", "hidden", "1"), SHAPE, null);
    TableValues weights =
        new TableValues(model, 3)
            .with("embeddings", 3, -2, 1)
            .with("layer1", 10, -1)
            .with("layer2", 2);
    float pairs = -2 + 3 - 6;
    assertThat(weights.scores(model, new MatrixBatch(2, new float[] {1, 1, 1})))
        .containsExactly(pairs + 2 * (10 * (1 + 3) + 2));
  }
}
