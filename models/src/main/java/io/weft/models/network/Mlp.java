package io.weft.models.network;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.models.common.MatrixRows;
import io.weft.models.common.SizeParams;
import io.weft.models.linear.Bias;
import io.weft.models.linear.Loss;
import io.weft.models.linear.SparseLayer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A multilayer perceptron with ReLU. Its first layer is sparse, so any feature can feed it. For a
 * batch that is dense enough, that layer too is a matrix product.
 */
@SuppressWarnings("NullAway.Init")
public final class Mlp extends NeuralNetwork {
  /** BLAS is about this much faster than a loop, so it wins if 1 cell in this many is set. */
  private static final int CELLS_PER_ENTRY = 12;

  private SparseLayer first;
  private DenseStack laterLayers;
  private DenseStack allLayers;

  /** A higher rate does badly in async mode, and a weaker penalty overfits categories. */
  @Override
  public Map<String, String> defaults() {
    return Map.of("optimizer", "adam", "learning-rate", "0.001", "l2", "0.0002");
  }

  @Override
  protected Loss loss(Setup setup) {
    return Loss.ofTask(setup, Loss.SOFTMAX, Loss.LOGISTIC, Loss.SQUARED);
  }

  @Override
  protected List<Table> declare(Setup setup, int outputs) {
    int[] hidden = SizeParams.hidden(setup, "256,128");

    float range = (float) (1 / Math.sqrt(Math.max(1, setup.entriesPerRow())));
    first =
        new SparseLayer(
            Table.sparse("layer1", hidden[0]).withInitialRange(range),
            new Bias("bias1", hidden[0]));
    List<DenseLayer> layers =
        DenseLayer.between(2, hidden[0], Arrays.copyOfRange(hidden, 1, hidden.length), outputs);
    laterLayers = stack(setup, layers);
    List<DenseLayer> whole = new ArrayList<>(layers);
    whole.add(0, new DenseLayer(first.table(), first.bias(), false));
    allLayers = stack(setup, whole);
    return whole.stream().flatMap(layer -> layer.tables().stream()).toList();
  }

  @Override
  protected void forward(Batch batch, Values weights, float[] scores) {
    if (isDense(batch)) {
      allLayers.forward(batch.rows(), batch.slots(), asMatrix(batch), weights, scores);
    } else {
      laterLayers.forward(
          batch.rows(), first.table().width(), first.output(batch, weights), weights, scores);
    }
  }

  @Override
  protected void backward(Batch batch, Values weights, float[] slopes, Values gradient) {
    if (isDense(batch)) {
      allLayers.backward(batch.rows(), slopes, weights, gradient);
    } else {
      first.backward(
          batch, laterLayers.backward(batch.rows(), slopes, weights, gradient), gradient);
    }
  }

  /** Whether the first layer is faster as a matrix product than entry by entry. */
  public static boolean isDense(Batch batch) {
    long entries = 0;
    for (int row = 0; row < batch.rows(); row++) {
      entries += batch.end(row) - batch.start(row);
    }
    return batch.rows() > 1 && (long) batch.rows() * batch.slots() < entries * CELLS_PER_ENTRY;
  }

  private static MatrixRows asMatrix(Batch batch) {
    return (row, numbers, at) -> {
      for (int entry = batch.start(row), end = batch.end(row); entry < end; entry++) {
        numbers[at + batch.slot(entry)] += batch.value(entry);
      }
    };
  }
}
