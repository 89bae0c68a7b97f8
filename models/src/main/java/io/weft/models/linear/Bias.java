package io.weft.models.linear;

import io.weft.api.Table;
import io.weft.api.Values;

/** A table of numbers that are added to every row of a layer's output. */
public record Bias(Table table) {
  public Bias(String name, int width) {
    this(Table.dense(name, width).withUpdate(Table.Update.UNPENALIZED));
  }

  public void forward(int rows, Values weights, float[] out) {
    float[] bias = weights.of(table);
    int width = table.width();
    for (int row = 0; row < rows; row++) {
      for (int j = 0; j < width; j++) {
        out[row * width + j] += bias[j];
      }
    }
  }

  public void backward(int rows, float[] slopes, Values gradient) {
    float[] sum = gradient.of(table);
    int width = table.width();
    for (int row = 0; row < rows; row++) {
      for (int j = 0; j < width; j++) {
        sum[j] += slopes[row * width + j];
      }
    }
  }
}
