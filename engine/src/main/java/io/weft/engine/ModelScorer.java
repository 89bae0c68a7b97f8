package io.weft.engine;

import static com.google.common.base.Preconditions.checkArgument;

import io.weft.data.schema.ColumnParser;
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

/** The work behind {@link Scorer}. For one thread at a time. */
public final class ModelScorer implements RowScorer {
  private final Predictor predictor;
  private final Schema schema;
  private final ColumnParser parser;
  private final Rows row = new Rows();

  private ModelScorer(Predictor predictor) {
    this.predictor = predictor;
    this.schema = predictor.card().schema();
    this.parser = new ColumnParser(schema, null);
  }

  public static ModelScorer load(Path folder) throws IOException {
    return new ModelScorer(
        TrainingKind.predictor(
            SavedModel.open(folder, () -> {}),
            1,
            0,
            Thread.currentThread().getContextClassLoader()));
  }

  @Override
  public List<String> valueNames() {
    return predictor.valueNames();
  }

  @Override
  public Prediction score(Map<String, ?> cells) {
    checkArgument(schema.isTable(), "The model was trained on LibSVM. Give indices and values.");
    row.clear();
    parser.addRow(cells, row);
    return predictor.predict(row).get(0);
  }

  @Override
  public Prediction score(long[] indices, float[] values) {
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
