package io.weft.models.common;

/**
 * The matrix products of {@code kmeans} and {@code pca}, on the CPU or on a GPU. Matrices are
 * stored row by row, in arrays that may be longer than they need. For one thread at a time.
 */
public interface DoubleProducts extends AutoCloseable {
  /** How many rows to multiply at once, given how many suit a CPU's cache. */
  default int rowsAtOnce(int onCpu) {
    return onCpu;
  }

  /**
   * C = A B', where C is m by n and A is m by k. An array that has been given as B must not be
   * changed afterwards.
   */
  void timesTranspose(int m, int n, int k, double[] a, double[] b, double[] c);

  /** C += A'A on and below the diagonal, where A is k by n. */
  void addGram(int n, int k, double[] a, double[] c);

  /** Frees what it holds on a GPU. A task leaves that to the end of its process. */
  @Override
  default void close() {}
}
