package io.weft.models.network;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.models.common.MatrixRows;
import io.weft.models.common.SizeParams;
import io.weft.models.linear.Loss;
import io.weft.models.linear.PairwiseInteractions;
import io.weft.models.linear.SparseLayer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A factorization machine, plus a multilayer perceptron whose input is the same embeddings, one for
 * each column, side by side.
 */
@SuppressWarnings("NullAway.Init")
public final class DeepFm extends NeuralNetwork {
  private final SparseLayer linear = SparseLayer.linear(1);
  private PairwiseInteractions pairs;
  private DenseStack deep;
  private int inputs;

  /** With more epochs the network overfits rare features. */
  @Override
  public Map<String, String> defaults() {
    return Map.of("optimizer", "adam", "learning-rate", "0.007", "epochs", "4");
  }

  @Override
  protected Loss loss(Setup setup) {
    return Loss.ofTask(setup, Loss.LOGISTIC, Loss.SQUARED);
  }

  @Override
  protected List<Table> declare(Setup setup, int outputs) {
    pairs = new PairwiseInteractions(setup);
    int factors = pairs.embeddings().width();
    int[] hidden = SizeParams.hidden(setup, "64,32");
    int columns = Math.max(1, setup.columns());
    if ((long) columns * factors * hidden[0] > Table.MAX_DENSE_WIDTH) {
      throw new IllegalArgumentException(
          "%s columns times %s factors times %s hidden units is more than %s weights. Lower --param factors or the first of --param hidden."
              .formatted(columns, factors, hidden[0], Table.MAX_DENSE_WIDTH));
    }
    inputs = columns * factors;
    List<DenseLayer> layers = DenseLayer.between(1, inputs, hidden, outputs);
    deep = stack(setup, layers);

    List<Table> tables = new ArrayList<>(linear.tables());
    tables.add(pairs.embeddings());
    layers.forEach(layer -> tables.addAll(layer.tables()));
    return tables;
  }

  @Override
  protected void forward(Batch batch, Values weights, float[] scores) {
    linear.forward(batch, weights, scores);
    pairs.forward(batch, weights, scores);
    float[] v = weights.of(pairs.embeddings());
    int factors = pairs.embeddings().width();
    MatrixRows input =
        (row, numbers, at) -> {
          for (int entry = batch.start(row); entry < batch.end(row); entry++) {
            int place = at + batch.column(entry) * factors;
            SparseLayer.addScaled(
                batch.value(entry), v, batch.slot(entry) * factors, numbers, place, factors);
          }
        };
    deep.forward(batch.rows(), inputs, input, weights, scores);
  }

  @Override
  protected void backward(Batch batch, Values weights, float[] slopes, Values gradient) {
    linear.backward(batch, slopes, gradient);
    pairs.backward(batch, weights, slopes, gradient);
    float[] dv = gradient.of(pairs.embeddings());
    int factors = pairs.embeddings().width();
    float[] inputSlopes = deep.backward(batch.rows(), slopes, weights, gradient);
    for (int row = 0; row < batch.rows(); row++) {
      for (int entry = batch.start(row); entry < batch.end(row); entry++) {
        int place = row * inputs + batch.column(entry) * factors;
        SparseLayer.addScaled(
            batch.value(entry), inputSlopes, place, dv, batch.slot(entry) * factors, factors);
      }
    }
  }
}
