package io.weft.models;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.api.Values;
import java.util.List;

/** Logistic regression: a weight for each feature, and a bias. */
final class Logistic implements Trainer {
  private static final Table WEIGHTS = Table.sparse("weights", 1);
  private static final Table BIAS = Table.dense("bias", 1).withUpdate(Table.Update.UNPENALIZED);

  @Override
  public Target target() {
    return Target.BINARY;
  }

  @Override
  public List<Table> tables(Setup setup) {
    return List.of(WEIGHTS, BIAS);
  }

  @Override
  public double gradient(Batch batch, Values weights, Values gradient) {
    float[] w = weights.of(WEIGHTS);
    float bias = weights.of(BIAS)[0];
    float[] dw = gradient.of(WEIGHTS);
    float[] dBias = gradient.of(BIAS);
    double loss = 0;
    for (int row = 0; row < batch.rows(); row++) {
      float score = score(batch, row, w, bias);
      float label = batch.label(row);
      // Written in terms of exp(-|score|), which cannot overflow.
      double tail = StrictMath.exp(-Math.abs(score));
      double probability = (score >= 0 ? 1 : tail) / (1 + tail);
      loss += batch.weight(row) * (Math.max(score, 0) - score * label + StrictMath.log1p(tail));
      float error = (float) (batch.weight(row) * (probability - label));
      dBias[0] += error;
      for (int entry = batch.start(row); entry < batch.end(row); entry++) {
        dw[batch.slot(entry)] += error * batch.value(entry);
      }
    }
    return loss;
  }

  @Override
  public void predict(Batch batch, Values weights, float[] scores) {
    float[] w = weights.of(WEIGHTS);
    float bias = weights.of(BIAS)[0];
    for (int row = 0; row < batch.rows(); row++) {
      scores[row] = score(batch, row, w, bias);
    }
  }

  private static float score(Batch batch, int row, float[] w, float bias) {
    float score = bias;
    for (int entry = batch.start(row); entry < batch.end(row); entry++) {
      score += w[batch.slot(entry)] * batch.value(entry);
    }
    return score;
  }
}
