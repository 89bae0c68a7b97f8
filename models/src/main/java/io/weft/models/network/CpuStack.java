package io.weft.models.network;

import io.weft.api.Values;
import io.weft.models.common.Blas;
import io.weft.models.common.MatrixRows;
import io.weft.models.common.ScratchMatrix;
import java.util.List;

/** Dense layers on the CPU, through OpenBLAS. */
final class CpuStack implements DenseStack {
  private final List<DenseLayer> layers;
  private final Blas blas;
  private final ScratchMatrix[] inputs;
  private final ScratchMatrix[] inputSlopes;
  private int inputWidth;

  CpuStack(List<DenseLayer> layers, Blas blas) {
    this.layers = layers;
    this.blas = blas;
    this.inputs = layers.stream().map(layer -> new ScratchMatrix()).toArray(ScratchMatrix[]::new);
    this.inputSlopes =
        layers.stream().map(layer -> new ScratchMatrix()).toArray(ScratchMatrix[]::new);
  }

  @Override
  public void forward(int rows, int width, MatrixRows input, Values weights, float[] output) {
    inputWidth = width;
    input.addTo(inputs[0].zeros(rows, width), rows, width);
    for (int i = 0; i < layers.size(); i++) {
      DenseLayer layer = layers.get(i);
      float[] in = inputs[i].last();
      if (layer.rectifies()) {
        rectify(in, rows * widthBefore(i));
      }
      float[] out = i + 1 < inputs.length ? inputs[i + 1].zeros(rows, layer.outputs()) : output;
      layer.bias().forward(rows, weights, out);
      blas.addProduct(rows, layer.outputs(), widthBefore(i), in, weights.of(layer.matrix()), out);
    }
  }

  @Override
  public float[] backward(int rows, float[] slopes, Values weights, Values gradient) {
    float[] after = slopes;
    for (int i = layers.size() - 1; i >= 0; i--) {
      DenseLayer layer = layers.get(i);
      int in = widthBefore(i);
      int out = layer.outputs();
      layer.bias().backward(rows, after, gradient);
      blas.addTransposeTimes(in, out, rows, inputs[i].last(), after, gradient.of(layer.matrix()));
      if (layer.readsFeatures()) {
        return inputSlopes[i].zeros(0, 0);
      }
      float[] before = inputSlopes[i].zeros(rows, in);
      blas.addTimesTranspose(rows, in, out, after, weights.of(layer.matrix()), before);
      if (layer.rectifies()) {
        backThroughRelu(inputs[i].last(), before, rows * in);
      }
      after = before;
    }
    return after;
  }

  private int widthBefore(int layer) {
    return layer == 0 ? inputWidth : layers.get(layer - 1).outputs();
  }

  static void rectify(float[] numbers, int count) {
    for (int j = 0; j < count; j++) {
      // Unlike a comparison, max passes a NaN on.
      numbers[j] = Math.max(numbers[j], 0);
    }
  }

  /** Zeroes the slopes of the units that ReLU shut off. */
  private static void backThroughRelu(float[] rectified, float[] slopes, int count) {
    for (int j = 0; j < count; j++) {
      // All bits are set for a positive number, and none for 0. A comparison could not be
      // predicted.
      int isOn = -Float.floatToRawIntBits(rectified[j]) >> 31;
      slopes[j] = Float.intBitsToFloat(Float.floatToRawIntBits(slopes[j]) & isOn);
    }
  }
}
