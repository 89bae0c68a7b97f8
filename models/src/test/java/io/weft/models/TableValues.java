package io.weft.models;

import io.weft.api.Batch;
import io.weft.api.Table;
import io.weft.api.Values;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** Weights or a gradient, in arrays that are longer than needed, as a worker's are. */
final class TableValues implements Values {
  private static final int SLACK = 3;

  private final Map<String, float[]> tables = new HashMap<>();

  TableValues(Model model, int slots) {
    for (Table table : model.tables()) {
      tables.put(table.name(), new float[table.width() * (table.isSparse() ? slots : 1) + SLACK]);
    }
  }

  static TableValues random(Model model, int slots, Random random) {
    TableValues numbers = new TableValues(model, slots);
    for (Table table : model.tables()) {
      float[] values = numbers.of(table);
      for (int i = 0; i < values.length; i++) {
        values[i] = (float) (0.5 * random.nextGaussian());
      }
    }
    return numbers;
  }

  @Override
  public float[] of(Table table) {
    return tables.get(table.name());
  }

  /** A copy of a table, without the slack. */
  float[] get(String name) {
    return Arrays.copyOf(tables.get(name), tables.get(name).length - SLACK);
  }

  TableValues with(String name, float... values) {
    System.arraycopy(values, 0, tables.get(name), 0, values.length);
    return this;
  }

  float[] scores(Model model, Batch batch) {
    float[] scores = new float[batch.rows() * model.learner().scoresPerRow()];
    Arrays.fill(scores, 77);
    model.learner().predict(batch, this, scores);
    return scores;
  }
}
