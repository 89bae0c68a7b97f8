package example;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.api.Values;
import java.util.List;

/**
 * Linear regression that outliers cannot drag far: an error counts by its square up to {@code
 * delta}, and in proportion beyond it.
 */
public final class Huber implements Trainer {
  private static final Table WEIGHTS = Table.sparse("weights", 1);
  private static final Table BIAS = Table.dense("bias", 1).withUpdate(Table.Update.UNPENALIZED);

  /** In standard deviations of the label, because Weft standardises it. */
  private double delta;

  @Override
  public Target target() {
    return Target.REGRESSION;
  }

  @Override
  public List<Table> tables(Setup setup) {
    delta = setup.number("delta", 1);
    if (delta <= 0) {
      throw new IllegalArgumentException("--param delta is " + delta + ". It must be above 0.");
    }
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
      double error = score(batch, row, w, bias) - batch.label(row);
      double clipped = Math.max(-delta, Math.min(delta, error));
      loss += batch.weight(row) * clipped * (error - clipped / 2);
      float slope = (float) (batch.weight(row) * clipped);
      dBias[0] += slope;
      for (int entry = batch.start(row); entry < batch.end(row); entry++) {
        dw[batch.slot(entry)] += slope * batch.value(entry);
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
