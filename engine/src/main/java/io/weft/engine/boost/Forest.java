package io.weft.engine.boost;

import io.weft.api.Batch;
import java.io.IOException;
import java.util.List;
import ml.dmlc.xgboost4j.java.Booster;
import ml.dmlc.xgboost4j.java.DMatrix;
import ml.dmlc.xgboost4j.java.XGBoost;
import ml.dmlc.xgboost4j.java.XGBoostError;

/** A finished booster, for one thread. */
final class Forest {
  private final Booster booster;

  Forest(byte[] bytes, int threads) {
    try {
      booster = XGBoost.loadModel(bytes);
      booster.setParam("nthread", threads);
    } catch (XGBoostError | IOException e) {
      throw XgBoostErrors.unchecked(e);
    }
  }

  /** Writes {@code width} scores for each row: margins if asked for, else XGBoost's predictions. */
  void predict(Batch batch, int features, boolean margins, int width, float[] scores) {
    try {
      DMatrix matrix = Matrices.of(List.of(batch), features);
      try {
        float[][] rows = booster.predict(matrix, margins);
        for (int row = 0; row < rows.length; row++) {
          System.arraycopy(rows[row], 0, scores, row * width, width);
        }
      } finally {
        matrix.dispose();
      }
    } catch (XGBoostError e) {
      throw XgBoostErrors.unchecked(e);
    }
  }
}
