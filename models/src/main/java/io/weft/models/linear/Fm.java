package io.weft.models.linear;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Values;
import java.util.List;

/** A factorization machine: a linear model, and an effect for each pair of features. */
@SuppressWarnings("NullAway.Init")
public final class Fm extends GradientModel {
  private final SparseLayer linear = SparseLayer.linear(1);
  private PairwiseInteractions pairs;

  @Override
  protected Loss loss(Setup setup) {
    return Loss.ofTask(setup, Loss.LOGISTIC, Loss.SQUARED);
  }

  @Override
  protected List<Table> declare(Setup setup, int outputs) {
    pairs = new PairwiseInteractions(setup);
    return List.of(linear.table(), linear.bias().table(), pairs.embeddings());
  }

  @Override
  protected void forward(Batch batch, Values weights, float[] scores) {
    linear.forward(batch, weights, scores);
    pairs.forward(batch, weights, scores);
  }

  @Override
  protected void backward(Batch batch, Values weights, float[] slopes, Values gradient) {
    linear.backward(batch, slopes, gradient);
    pairs.backward(batch, weights, slopes, gradient);
  }
}
