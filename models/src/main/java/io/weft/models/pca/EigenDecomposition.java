package io.weft.models.pca;

import java.util.Arrays;

/**
 * The eigenvalues and eigenvectors of a symmetric matrix: Householder's reflections make it
 * tridiagonal, and QR steps with Wilkinson's shift make that diagonal. It is plain Java, so a pass
 * can end in a process that has no native library. EJML's solver is plain Java too, but does not
 * converge on the covariance of a few hundred equal columns.
 *
 * @param values in no order; all NaN if the matrix held a NaN
 * @param vectors for each value, a row that is its unit eigenvector
 */
record EigenDecomposition(double[] values, double[][] vectors) {
  private static final double EPSILON = Math.ulp(1.0);

  /** Two or three steps for each value are usual. */
  private static final int MAX_STEPS_PER_VALUE = 30;

  /** Overwrites the matrix. */
  static EigenDecomposition of(double[][] matrix) {
    int n = matrix.length;
    double[] diagonal = new double[n];
    double[] offDiagonal = new double[n];
    double[][] vectors = new double[n][n];
    double norm = 0;
    for (int i = 0; i < n; i++) {
      diagonal[i] = matrix[i][i];
      offDiagonal[i] = i + 1 < n ? reflect(matrix, i) : 0;
      norm = Math.max(norm, Math.abs(diagonal[i]) + Math.abs(offDiagonal[i]));
      vectors[i][i] = 1;
    }
    for (int i = n - 2; i >= 0; i--) {
      for (int row = i + 1; row < n; row++) {
        addScaled(-2 * dot(vectors[row], matrix[i], i + 1), matrix[i], vectors[row], i + 1);
      }
    }
    // Without a floor, the rounding noise of a matrix of low rank would never converge.
    double floor = norm * EPSILON * EPSILON;
    int end = n - 1;
    for (int steps = 0; end > 0; ) {
      int start = end;
      while (start > 0 && isCoupled(diagonal, offDiagonal, start - 1, floor)) {
        start--;
      }
      if (start == end) {
        end--;
      } else if (steps++ < MAX_STEPS_PER_VALUE * n) {
        step(diagonal, offDiagonal, vectors, start, end);
      } else {
        throw new ArithmeticException("The eigenvalues of the covariance did not converge.");
      }
    }
    if (!Double.isFinite(norm)) {
      Arrays.fill(diagonal, Double.NaN);
    }
    return new EigenDecomposition(diagonal, vectors);
  }

  /**
   * Applies the Householder reflection that zeroes row {@code i} beyond its first number right of
   * the diagonal, and returns that number's new value. The reflection's unit vector is stored in
   * that part of the row.
   */
  private static double reflect(double[][] matrix, int i) {
    int from = i + 1;
    double[] normal = matrix[i];
    double kept = -Math.copySign(Math.sqrt(dot(normal, normal, from)), normal[from]);
    normal[from] -= kept;
    double length = Math.sqrt(dot(normal, normal, from));
    if (Math.abs(kept) < 1e-150) {
      // Numbers this small lose their precision when squared. They are treated as zero, which no
      // float result can show.
      Arrays.fill(normal, from, normal.length, 0);
      return 0;
    }
    for (int j = from; j < normal.length; j++) {
      normal[j] /= length;
    }
    double[] image = new double[normal.length];
    for (int row = from; row < normal.length; row++) {
      addScaled(normal[row], matrix[row], image, from);
    }
    addScaled(-dot(image, normal, from), normal, image, from);
    for (int row = from; row < normal.length; row++) {
      double a = 2 * normal[row];
      double b = 2 * image[row];
      double[] numbers = matrix[row];
      for (int j = from; j < normal.length; j++) {
        numbers[j] -= a * image[j] + b * normal[j];
      }
    }
    return kept;
  }

  private static boolean isCoupled(double[] diagonal, double[] offDiagonal, int i, double floor) {
    double noise = EPSILON * (Math.abs(diagonal[i]) + Math.abs(diagonal[i + 1]));
    return Math.abs(offDiagonal[i]) > Math.max(noise, floor);
  }

  /** One implicit QR step on the block from {@code start} to {@code end}, both included. */
  private static void step(double[] d, double[] e, double[][] vectors, int start, int end) {
    double half = (d[end - 1] - d[end]) / 2;
    double root = Math.copySign(StrictMath.hypot(half, e[end - 1]), half);
    double x = d[start] - d[end] + e[end - 1] * (e[end - 1] / (half + root));
    double bulge = e[start];
    for (int i = start; i < end; i++) {
      double radius = StrictMath.hypot(x, bulge);
      double cos = radius == 0 ? 1 : x / radius;
      double sin = radius == 0 ? 0 : bulge / radius;
      if (i > start) {
        e[i - 1] = radius;
      }
      double turn = sin * (d[i + 1] - d[i]) + 2 * cos * e[i];
      d[i] += sin * turn;
      d[i + 1] -= sin * turn;
      e[i] = cos * turn - e[i];
      x = e[i];
      if (i + 1 < end) {
        bulge = sin * e[i + 1];
        e[i + 1] *= cos;
      }
      double[] upper = vectors[i];
      double[] lower = vectors[i + 1];
      for (int j = 0; j < upper.length; j++) {
        double was = upper[j];
        upper[j] = cos * was + sin * lower[j];
        lower[j] = cos * lower[j] - sin * was;
      }
    }
  }

  private static double dot(double[] a, double[] b, int from) {
    double sum = 0;
    for (int j = from; j < a.length; j++) {
      sum += a[j] * b[j];
    }
    return sum;
  }

  private static void addScaled(double scale, double[] source, double[] sum, int from) {
    for (int j = from; j < sum.length; j++) {
      sum[j] += scale * source[j];
    }
  }
}
