package io.weft.models.linear;

import io.weft.api.Batch;
import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.models.common.MatrixRows;
import java.util.List;

/** A batch times a sparse table, plus a bias, worked out entry by entry. */
public record SparseLayer(Table table, Bias bias) {
  /** The tables {@code weights} and {@code bias}, which start at zero. */
  public static SparseLayer linear(int width) {
    return new SparseLayer(Table.sparse("weights", width), new Bias("bias", width));
  }

  public List<Table> tables() {
    return List.of(table, bias.table());
  }

  /** Adds the layer's output to {@code out}. */
  public void forward(Batch batch, Values weights, float[] out) {
    output(batch, weights).addTo(out, batch.rows(), table.width());
  }

  /** The layer's output, each row of which is computed when it is asked for. */
  public MatrixRows output(Batch batch, Values weights) {
    float[] w = weights.of(table);
    float[] b = weights.of(bias.table());
    int width = table.width();
    return (row, out, at) -> {
      int end = batch.end(row);
      if (width == 1) {
        // A special case, because setting up the inner loop would cost more than its one iteration.
        float sum = out[at] + b[0];
        for (int entry = batch.start(row); entry < end; entry++) {
          sum += w[batch.slot(entry)] * batch.value(entry);
        }
        out[at] = sum;
      } else {
        addScaled(1, b, 0, out, at, width);
        for (int entry = batch.start(row); entry < end; entry++) {
          addScaled(batch.value(entry), w, batch.slot(entry) * width, out, at, width);
        }
      }
    };
  }

  /** Adds the gradient, given the loss's derivative with respect to each output. */
  public void backward(Batch batch, float[] slopes, Values gradient) {
    bias.backward(batch.rows(), slopes, gradient);
    float[] dw = gradient.of(table);
    int width = table.width();
    for (int row = 0; row < batch.rows(); row++) {
      int end = batch.end(row);
      if (width == 1) {
        float slope = slopes[row];
        for (int entry = batch.start(row); entry < end; entry++) {
          dw[batch.slot(entry)] += slope * batch.value(entry);
        }
      } else {
        for (int entry = batch.start(row); entry < end; entry++) {
          addScaled(batch.value(entry), slopes, row * width, dw, batch.slot(entry) * width, width);
        }
      }
    }
  }

  public static void addScaled(
      float scale, float[] source, int from, float[] sum, int at, int count) {
    for (int j = 0; j < count; j++) {
      sum[at + j] += scale * source[from + j];
    }
  }
}
