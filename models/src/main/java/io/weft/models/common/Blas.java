package io.weft.models.common;

import static org.bytedeco.openblas.global.openblas_nolapack.CblasLower;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dgemm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dsyrk;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_sgemm;

import java.util.Arrays;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas_nolapack;

/**
 * Matrix products, through OpenBLAS. Matrices are stored row by row, in arrays that may be longer
 * than they need.
 *
 * <p>The library is loaded by the first product that needs it. A single row times a matrix never
 * does, so one row can be scored where the library is absent.
 */
public final class Blas implements DoubleProducts {
  private final int threads;
  private boolean loaded;

  public Blas(int threads) {
    this.threads = threads;
  }

  /** C += A B, where C is m by n and A is m by k. */
  public void addProduct(int m, int n, int k, float[] a, float[] b, float[] c) {
    if (m > 1) {
      load();
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 1, c, n);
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
    load();
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, m, n, k, 1, a, m, b, n, 1, c, n);
  }

  /** C += A B', where C is m by n and A is m by k. */
  public void addTimesTranspose(int m, int n, int k, float[] a, float[] b, float[] c) {
    if (m > 1) {
      load();
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, k, 1, a, k, b, k, 1, c, n);
      return;
    }
    for (int j = 0; j < n; j++) {
      for (int i = 0; i < k; i++) {
        c[j] += a[i] * b[j * k + i];
      }
    }
  }

  @Override
  public void timesTranspose(int m, int n, int k, double[] a, double[] b, double[] c) {
    if (m > 1) {
      load();
      cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, k, 1, a, k, b, k, 0, c, n);
      return;
    }
    Arrays.fill(c, 0, n, 0);
    for (int j = 0; j < n; j++) {
      for (int i = 0; i < k; i++) {
        c[j] += a[i] * b[j * k + i];
      }
    }
  }

  @Override
  public void addGram(int n, int k, double[] a, double[] c) {
    load();
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, n, k, 1, a, n, 1, c, n);
  }

  private void load() {
    if (!loaded) {
      // The library must be loaded first: blas_set_num_threads only looks its function up by name.
      Loader.load(openblas_nolapack.class);
      openblas_nolapack.blas_set_num_threads(threads);
      loaded = true;
    }
  }

  /** Whether the jar with OpenBLAS is there. Nothing is loaded. */
  public static boolean isOnClassPath() {
    return Blas.class.getResource("/org/bytedeco/openblas/presets/openblas_nolapack.class") != null;
  }
}
