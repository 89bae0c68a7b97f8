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
   * The layers between neighbouring widths, numbered from {@code first}. Every layer but number 1
   * follows another, and so rectifies its input.
   */
  static List<DenseLayer> between(int first, int[] widths) {
    List<DenseLayer> layers = new ArrayList<>();
    for (int i = 0; i + 1 < widths.length; i++) {
      int number = first + i;
      // He's range keeps the size of the activations; the scores should start near zero.
      double gain = i + 2 < widths.length ? 6 : 1;
      Table matrix =
          Table.dense("layer" + number, widths[i], widths[i + 1])
              .withInitialRange((float) Math.sqrt(gain / widths[i]));
      layers.add(new DenseLayer(matrix, new Bias("bias" + number, widths[i + 1]), number > 1));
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
