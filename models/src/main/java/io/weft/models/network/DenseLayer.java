package io.weft.models.network;

import io.weft.api.Table;
import io.weft.models.linear.Bias;
import java.util.ArrayList;
import java.util.List;

/**
 * The tables of one fully connected layer, whose output is its input times the matrix, plus the
 * bias.
 *
 * @param rectifies whether the input first goes through ReLU
 */
record DenseLayer(Table matrix, Bias bias, boolean rectifies) {
  /**
   * The layers that lead from the inputs through the hidden widths to the outputs, numbered from
   * {@code first}. Every layer but number 1 follows another, and so rectifies its input.
   */
  static List<DenseLayer> between(int first, int inputs, int[] hidden, int outputs) {
    List<DenseLayer> layers = new ArrayList<>();
    for (int i = 0; i <= hidden.length; i++) {
      int number = first + i;
      int in = i == 0 ? inputs : hidden[i - 1];
      int out = i < hidden.length ? hidden[i] : outputs;
      // Hidden layers get He initialisation. The last starts smaller, for scores near zero.
      double gain = i < hidden.length ? 6 : 1;
      Table matrix =
          Table.dense("layer" + number, in, out).withInitialRange((float) Math.sqrt(gain / in));
      layers.add(new DenseLayer(matrix, new Bias("bias" + number, out), number > 1));
    }
    return layers;
  }

  List<Table> tables() {
    return List.of(matrix, bias.table());
  }

  /** Whether its input is the batch's features, so that the matrix has a row for each slot. */
  boolean readsFeatures() {
    return matrix.isSparse();
  }

  int outputs() {
    return bias.table().width();
  }
}
