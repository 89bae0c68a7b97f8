package io.weft.models.gpu;

import io.weft.models.common.DoubleProducts;
import java.nio.DoubleBuffer;

/**
 * Products of doubles on the first GPU that this process sees. Each call copies its matrices there,
 * and waits for the result.
 */
final class GpuProducts implements DoubleProducts {
  /** Each call waits for the device, so calls are few and large. */
  private static final int ROWS_AT_ONCE = 4096;

  private final Kernels gpu = new Kernels();
  private final GpuMatrix left = gpu.matrix();
  private final GpuMatrix right = gpu.matrix();
  private final GpuMatrix result = gpu.matrix();

  /** The array that {@link #right} is a copy of. */
  private double[] uploaded = {};

  @Override
  public int rowsAtOnce(int onCpu) {
    return ROWS_AT_ONCE;
  }

  @Override
  public void timesTranspose(int m, int n, int k, double[] a, double[] b, double[] c) {
    gpu.enter();
    upload(a, m, k, left);
    if (b != uploaded) {
      upload(b, n, k, right);
      uploaded = b;
    }
    gpu.productOfDoubles(false, m, n, k, left, right, result);
    download().get(0, c, 0, m * n);
  }

  @Override
  public void addGram(int n, int k, double[] a, double[] c) {
    gpu.enter();
    upload(a, k, n, left);
    gpu.productOfDoubles(true, n, n, k, left, left, result);
    DoubleBuffer gram = download();
    for (int i = 0; i < n; i++) {
      for (int at = i * n; at <= i * n + i; at++) {
        c[at] += gram.get(at);
      }
    }
  }

  @Override
  public void close() {
    gpu.close();
  }

  private static void upload(double[] numbers, int rows, int columns, GpuMatrix to) {
    to.reshapeForDoubles(rows, columns);
    to.stagedDoubles().put(0, numbers, 0, rows * columns);
    to.upload();
  }

  private DoubleBuffer download() {
    result.download();
    gpu.await();
    return result.stagedDoubles();
  }
}
