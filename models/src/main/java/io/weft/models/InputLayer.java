package io.weft.models;

import io.weft.api.Batch;
import io.weft.api.Table;
import io.weft.api.Values;

/** A wide {@link SparseLayer}, which is a matrix product where the batch is dense enough. */
final class InputLayer {
  /** About how many times faster than a loop BLAS multiplies, and so how many zeros it can bear. */
  private static final int CELLS_PER_ENTRY = 12;

  private final SparseLayer layer;
  private final Blas blas;
  private final Scratch matrix = new Scratch();

  InputLayer(SparseLayer layer, Blas blas) {
    this.layer = layer;
    this.blas = blas;
  }

  static boolean isDense(Batch batch) {
    long entries = 0;
    for (int row = 0; row < batch.rows(); row++) {
      entries += batch.end(row) - batch.start(row);
    }
    return batch.rows() > 1 && (long) batch.rows() * batch.slots() < entries * CELLS_PER_ENTRY;
  }

  /** Adds the layer's output to {@code out}. */
  void forward(Batch batch, Values weights, float[] out) {
    if (!isDense(batch)) {
      layer.forward(batch, weights, out);
      return;
    }
    int slots = batch.slots();
    float[] x = matrix.zeros(batch.rows(), slots);
    for (int row = 0; row < batch.rows(); row++) {
      for (int entry = batch.start(row); entry < batch.end(row); entry++) {
        x[row * slots + batch.slot(entry)] = batch.value(entry);
      }
    }
    layer.bias().forward(batch.rows(), weights, out);
    blas.addProduct(batch.rows(), layer.table().width(), slots, x, weights.of(layer.table()), out);
  }

  /** Follows {@link #forward} on the same batch. */
  void backward(Batch batch, float[] slopes, Values gradient) {
    if (!isDense(batch)) {
      layer.backward(batch, slopes, gradient);
      return;
    }
    layer.bias().backward(batch.rows(), slopes, gradient);
    Table table = layer.table();
    blas.addTransposeTimes(
        batch.slots(), table.width(), batch.rows(), matrix.last(), slopes, gradient.of(table));
  }
}
