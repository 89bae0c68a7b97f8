package io.weft.models.network;

import io.weft.api.Values;
import io.weft.models.common.MatrixRows;

/**
 * The arithmetic of a list of {@link DenseLayer}s, taken whole so that what lies between the layers
 * can stay on the device that computes it. Matrices have a row for each row of the batch.
 */
interface DenseStack {
  /**
   * Adds the last layer's output to {@code output}.
   *
   * @param width of the input
   */
  void forward(int rows, int width, MatrixRows input, Values weights, float[] output);

  /**
   * Follows {@link #forward}. Puts the layers' gradients in {@code gradient}, whose tables for them
   * must still be zero.
   *
   * @param slopes the loss's derivative with respect to each output
   * @return the loss's derivative with respect to each input, valid until the next call; not
   *     computed if the inputs are the batch's features
   */
  float[] backward(int rows, float[] slopes, Values weights, Values gradient);
}
