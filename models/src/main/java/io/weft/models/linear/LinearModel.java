package io.weft.models.linear;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Values;
import java.util.List;
import java.util.Map;

/**
 * A weight for each feature and score, and a bias for each score. The loss makes it logistic
 * regression, softmax regression or least squares.
 */
@SuppressWarnings("NullAway.Init")
public final class LinearModel extends GradientModel {
  private final Loss loss;
  private SparseLayer layer;

  public LinearModel(Loss loss) {
    this.loss = loss;
  }

  /** Least squares on correlated columns converges slowly. */
  @Override
  public Map<String, String> defaults() {
    return loss == Loss.SQUARED ? Map.of("epochs", "20") : Map.of();
  }

  @Override
  protected Loss loss(Setup setup) {
    return loss;
  }

  @Override
  protected List<Table> declare(Setup setup, int outputs) {
    layer = SparseLayer.linear(outputs);
    return layer.tables();
  }

  @Override
  protected void forward(Batch batch, Values weights, float[] scores) {
    layer.forward(batch, weights, scores);
  }

  @Override
  protected void backward(Batch batch, Values weights, float[] slopes, Values gradient) {
    layer.backward(batch, slopes, gradient);
  }
}
