package io.weft.models.network;

import io.weft.api.Values;

/**
 * The arithmetic of a list of {@link DenseLayer}s, taken whole so that what lies between the layers
 * can stay on the device that computes it. Matrices have a row for each row of the batch.
 */
interface DenseStack {
  /**
   * Adds the last layer's output to {@code output}. May overwrite {@code input}.
   *
   * @param width of the input
   */
  void forward(int rows, int width, float[] input, Values weights, float[] output);

  /**
   * Follows {@link #forward}, whose input must not have been changed since. Adds the layers'
   * gradients to {@code gradient}.
   *
   * @param slopes the loss's slope in each output
   * @return its slope in each input, valid until the next call; none if the inputs are the features
   */
  float[] backward(int rows, float[] slopes, Values weights, Values gradient);
}
