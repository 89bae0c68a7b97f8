package io.weft.models.network;

import io.weft.api.Values;
import io.weft.models.common.Blas;
import io.weft.models.common.ScratchMatrix;
import java.util.List;
import java.util.stream.Stream;

/** Dense layers on the processor. */
public final class CpuStack implements DenseStack {
  private final List<DenseLayer> layers;
  private final Blas blas;
  private final float[][] inputs;
  private final ScratchMatrix[] outputs;
  private final ScratchMatrix[] inputSlopes;
  private int inputWidth;

  CpuStack(List<DenseLayer> layers, Blas blas) {
    this.layers = layers;
    this.blas = blas;
    this.inputs = new float[layers.size()][0];
    this.outputs =
        Stream.generate(ScratchMatrix::new).limit(layers.size() - 1).toArray(ScratchMatrix[]::new);
    this.inputSlopes =
        Stream.generate(ScratchMatrix::new).limit(layers.size()).toArray(ScratchMatrix[]::new);
  }

  @Override
  public void forward(int rows, int width, float[] input, Values weights, float[] output) {
    inputWidth = width;
    float[] in = input;
    for (int i = 0; i < layers.size(); i++) {
      DenseLayer layer = layers.get(i);
      if (layer.rectifies()) {
        rectify(in, rows * widthBefore(i));
      }
      float[] out = i < outputs.length ? outputs[i].zeros(rows, layer.outputs()) : output;
      layer.bias().forward(rows, weights, out);
      blas.addProduct(rows, layer.outputs(), widthBefore(i), in, weights.of(layer.matrix()), out);
      inputs[i] = in;
      in = out;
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
      blas.addTransposeTimes(in, out, rows, inputs[i], after, gradient.of(layer.matrix()));
      if (layer.readsFeatures()) {
        return inputSlopes[i].zeros(0, 0);
      }
      float[] before = inputSlopes[i].zeros(rows, in);
      blas.addTimesTranspose(rows, in, out, after, weights.of(layer.matrix()), before);
      if (layer.rectifies()) {
        backThroughRelu(inputs[i], before, rows * in);
      }
      after = before;
    }
    return after;
  }

  private int widthBefore(int layer) {
    return layer == 0 ? inputWidth : layers.get(layer - 1).outputs();
  }

  public static void rectify(float[] numbers, int count) {
    for (int j = 0; j < count; j++) {
      // Unlike a comparison, max passes a NaN on.
      numbers[j] = Math.max(numbers[j], 0);
    }
  }

  /** Zeroes the slopes of the units that ReLU shut off. */
  public static void backThroughRelu(float[] rectified, float[] slopes, int count) {
    for (int j = 0; j < count; j++) {
      slopes[j] *= Math.signum(rectified[j]);
    }
  }
}
