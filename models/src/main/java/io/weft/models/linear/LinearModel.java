package io.weft.models.linear;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Values;
import java.util.List;

/** A weight for each feature and score, and a bias for each score. */
@SuppressWarnings("NullAway.Init")
abstract class LinearModel extends GradientModel {
  private SparseLayer layer;

  @Override
  public final List<Table> declare(Setup setup, int outputs) {
    layer = SparseLayer.linear(outputs);
    return layer.tables();
  }

  @Override
  public final void forward(Batch batch, Values weights, float[] scores) {
    layer.forward(batch, weights, scores);
  }

  @Override
  public final void backward(Batch batch, Values weights, float[] slopes, Values gradient) {
    layer.backward(batch, slopes, gradient);
  }
}
