package io.weft.engine;

import io.weft.boot.RuntimeJar;
import io.weft.engine.model.Prediction;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Scores rows with a saved model, with no cluster and no Hadoop. It needs {@code weft.jar} and, for
 * an {@code xgboost} model, {@code weft-xgboost.jar}. Any number of threads may share one, and none
 * waits for another.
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
   * Opens a model's folder on a local disk. The weights are mapped, so a model may be larger than
   * the heap or the memory. Leave its files unchanged.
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
  public Prediction score(Map<String, ?> cells) {
    return scorer.score(List.of(cells)).get(0);
  }

  /** Scores any number of a table's rows, in order. That is faster than one at a time. */
  public List<Prediction> score(List<? extends Map<String, ?>> rows) {
    return scorer.score(rows);
  }

  /**
   * Scores a row for a model that was trained on LibSVM.
   *
   * @param indices as the training files have them, each at most once
   * @param values NaN where one is missing
   */
  public Prediction score(long[] indices, float[] values) {
    return scorer.score(new long[][] {indices}, new float[][] {values}).get(0);
  }

  /** Scores any number of LibSVM rows, in order. That is faster than one at a time. */
  public List<Prediction> score(long[][] indices, float[][] values) {
    return scorer.score(indices, values);
  }
}
