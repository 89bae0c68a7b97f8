package io.weft.engine;

import static com.google.common.base.Preconditions.checkArgument;

import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import io.weft.engine.model.Prediction;
import io.weft.engine.model.Predictor;
import io.weft.engine.model.SavedModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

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
  private final Predictor predictor;
  private final Schema schema;
  private final Rows row = new Rows();

  private Scorer(Predictor predictor) {
    this.predictor = predictor;
    this.schema = predictor.card().schema();
  }

  /**
   * Opens a model's folder on a local disk. The weights are mapped, so leave the file unchanged.
   *
   * @throws IOException if the model is missing, damaged or from a newer Weft
   */
  public static Scorer load(Path folder) throws IOException {
    return new Scorer(
        TrainingKind.predictor(
            SavedModel.open(folder, () -> {}),
            1,
            0,
            Thread.currentThread().getContextClassLoader()));
  }

  /** What each of a prediction's values is called. */
  public List<String> valueNames() {
    return predictor.valueNames();
  }

  /**
   * Scores a row for a model that was trained on a table.
   *
   * @param cells by column name: text, a number, or null where the cell is missing
   * @throws IllegalArgumentException if a column is absent, or a number cannot be read
   */
  public synchronized Prediction score(Map<String, ?> cells) {
    checkArgument(schema.isTable(), "The model was trained on LibSVM. Give indices and values.");
    row.clear();
    schema.addRow(cells, row);
    return predictor.predict(row).get(0);
  }

  /**
   * Scores a row for a model that was trained on LibSVM.
   *
   * @param indices as the training files have them, each at most once
   * @param values NaN where one is missing
   */
  public synchronized Prediction score(long[] indices, float[] values) {
    checkArgument(
        !schema.isTable(), "The model was trained on a table. Give cells by column name.");
    checkArgument(
        indices.length == values.length,
        "There are %s indices and %s values.",
        indices.length,
        values.length);
    Map<Long, Float> entries = new TreeMap<>();
    for (int i = 0; i < indices.length; i++) {
      checkArgument(
          indices[i] >= 0 && entries.put(indices[i], values[i]) == null,
          "Index %s is negative or repeated.",
          indices[i]);
      checkArgument(!Float.isInfinite(values[i]), "The value of index %s is infinite.", indices[i]);
    }
    entries.values().removeIf(value -> value.isNaN());
    row.clear();
    entries.forEach(row::addEntry);
    row.endRow(0, 1);
    return predictor.predict(row).get(0);
  }
}
