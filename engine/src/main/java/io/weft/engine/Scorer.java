package io.weft.engine;

import io.weft.boot.RuntimeJar;
import io.weft.engine.model.Prediction;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Scores rows with a saved model, with no cluster and no Hadoop. It needs {@code weft.jar} and, for
 * an {@code xgboost} model, {@code weft-xgboost.jar}. Threads may share one, and then take turns.
 *
 * <pre>{@code
 * Scorer scorer = Scorer.load(Path.of("model"));
 * double probability = scorer.score(Map.of("age", 41, "city", "Lyon")).value();
 * }</pre>
 */
public final class Scorer {
  private final RowScorer scorer;

  private Scorer(RowScorer scorer) {
    this.scorer = scorer;
  }

  /**
   * Opens a model's folder on a local disk. The weights are mapped, so leave the file unchanged.
   *
   * @throws IOException if the model is missing, damaged or from a newer Weft
   */
  public static Scorer load(Path folder) throws IOException {
    return new Scorer((RowScorer) RuntimeJar.call("io.weft.engine.ModelScorer", "load", folder));
  }

  /** What each of a prediction's values is called. */
  public List<String> valueNames() {
    return scorer.valueNames();
  }

  /**
   * Scores a row for a model that was trained on a table.
   *
   * @param cells by column name, where a struct's field is named {@code a.b}: text, a number, a
   *     boolean, a date or time of {@code java.time} or JDBC, a collection or array, a map, or null
   *     where the cell is missing. A sparse vector is a map from its indices
   * @throws IllegalArgumentException if a column is absent, or a number cannot be read
   */
  public synchronized Prediction score(Map<String, ?> cells) {
    return scorer.score(cells);
  }

  /**
   * Scores a row for a model that was trained on LibSVM.
   *
   * @param indices as the training files have them, each at most once
   * @param values NaN where one is missing
   */
  public synchronized Prediction score(long[] indices, float[] values) {
    return scorer.score(indices, values);
  }
}
