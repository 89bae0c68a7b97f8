package io.weft.engine;

import io.weft.engine.model.Prediction;
import java.util.List;
import java.util.Map;

/**
 * How {@link Scorer} calls {@link ModelScorer}, which another class loader may have loaded. Not for
 * users.
 */
public interface RowScorer {
  List<String> valueNames();

  List<Prediction> score(List<? extends Map<String, ?>> rows);

  List<Prediction> score(long[][] indices, float[][] values);
}
