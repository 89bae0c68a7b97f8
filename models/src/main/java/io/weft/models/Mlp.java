package io.weft.models;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A multilayer perceptron with ReLU. Its first layer is sparse, so any feature can feed it. */
@SuppressWarnings("NullAway.Init")
final class Mlp extends GradientModel {
  private final Scratch firstOutput = new Scratch();
  private int firstWidth;
  private InputLayer first;
  private DenseStack rest;

  /** A higher rate suffers from stale gradients; a weaker penalty overfits categories. */
  @Override
  public Map<String, String> defaults() {
    return Map.of("optimizer", "adam", "learning-rate", "0.001", "l2", "0.0002");
  }

  @Override
  Loss loss(Setup setup) {
    return Loss.ofTask(setup, Loss.SOFTMAX, Loss.LOGISTIC, Loss.SQUARED);
  }

  @Override
  List<Table> declare(Setup setup, int outputs) {
    int[] hidden = Sizes.hidden(setup, "256,128");
    firstWidth = hidden[0];
    float range = (float) (1 / Math.sqrt(Math.max(1, setup.entriesPerRow())));
    SparseLayer sparse =
        new SparseLayer(
            Table.sparse("layer1", firstWidth).withInitialRange(range),
            new Bias("bias1", firstWidth));
    List<DenseLayer> layers =
        DenseLayer.between(
            2, IntStream.concat(IntStream.of(hidden), IntStream.of(outputs)).toArray());
    Blas blas = new Blas(setup.threads());
    first = new InputLayer(sparse, blas);
    rest = new CpuStack(layers, blas);

    List<Table> tables = new ArrayList<>(sparse.tables());
    layers.forEach(layer -> tables.addAll(layer.tables()));
    return tables;
  }

  @Override
  void forward(Batch batch, Values weights, float[] scores) {
    float[] hidden = firstOutput.zeros(batch.rows(), firstWidth);
    first.forward(batch, weights, hidden);
    rest.forward(batch.rows(), hidden, weights, scores);
  }

  @Override
  void backward(Batch batch, Values weights, float[] slopes, Values gradient) {
    first.backward(batch, rest.backward(batch.rows(), slopes, weights, gradient), gradient);
  }
}
