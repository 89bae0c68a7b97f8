package io.weft.models.common;

import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas_nolapack;

/**
 * Matrix products, through OpenBLAS. Matrices are row by row, in arrays that may be longer.
 *
 * <p>The library is loaded by the first product that needs it. A single row times a matrix never
 * does, so one row can be scored where the library is absent.
 */
public final class Blas {
  private final int threads;
  private boolean loaded;

  public Blas(int threads) {
    this.threads = threads;
  }

  /** C += A B, where C is m by n and A is m by k. */
  public void addProduct(int m, int n, int k, float[] a, float[] b, float[] c) {
    if (m > 1) {
      sgemm(false, false, m, n, k, a, b, c);
      return;
    }
    for (int i = 0; i < k; i++) {
      for (int j = 0; j < n; j++) {
        c[j] += a[i] * b[i * n + j];
      }
    }
  }

  /** C += A'B, where C is m by n and A is k by m. */
  public void addTransposeTimes(int m, int n, int k, float[] a, float[] b, float[] c) {
    sgemm(true, false, m, n, k, a, b, c);
  }

  /** C += A B', where C is m by n and A is m by k. */
  public void addTimesTranspose(int m, int n, int k, float[] a, float[] b, float[] c) {
    if (m > 1) {
      sgemm(false, true, m, n, k, a, b, c);
      return;
    }
    for (int j = 0; j < n; j++) {
      for (int i = 0; i < k; i++) {
        c[j] += a[i] * b[j * k + i];
      }
    }
  }

  /** C += A B', where C is m by n and A is m by k. */
  public void addTimesTranspose(int m, int n, int k, double[] a, double[] b, double[] c) {
    if (m > 1) {
      load();
      openblas_nolapack.cblas_dgemm(
          openblas_nolapack.CblasRowMajor,
          form(false),
          form(true),
          m,
          n,
          k,
          1,
          a,
          k,
          b,
          k,
          1,
          c,
          n);
      return;
    }
    for (int j = 0; j < n; j++) {
      for (int i = 0; i < k; i++) {
        c[j] += a[i] * b[j * k + i];
      }
    }
  }

  /** C += A'A on and below the diagonal, where A is k by n. */
  public void addGram(int n, int k, double[] a, double[] c) {
    load();
    openblas_nolapack.cblas_dsyrk(
        openblas_nolapack.CblasRowMajor,
        openblas_nolapack.CblasLower,
        form(true),
        n,
        k,
        1,
        a,
        n,
        1,
        c,
        n);
  }

  private void sgemm(
      boolean turnA, boolean turnB, int m, int n, int k, float[] a, float[] b, float[] c) {
    load();
    // spotless:off
    openblas_nolapack.cblas_sgemm(openblas_nolapack.CblasRowMajor, form(turnA), form(turnB),
        m, n, k, 1, a, turnA ? m : k, b, turnB ? k : n, 1, c, n);
    // spotless:on
  }

  private static int form(boolean transposed) {
    return transposed ? openblas_nolapack.CblasTrans : openblas_nolapack.CblasNoTrans;
  }

  private void load() {
    if (!loaded) {
      // Setting the threads looks its function up by name, and does not load the library itself.
      Loader.load(openblas_nolapack.class);
      openblas_nolapack.blas_set_num_threads(threads);
      loaded = true;
    }
  }
}
