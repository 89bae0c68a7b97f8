package io.weft.models.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.Test;

/** The products against plain loops, on small whole numbers, which no order of adding rounds. */
public class BlasTest {
  private static final int[][] SIZES = {{1, 1, 1}, {1, 7, 5}, {2, 1, 9}, {6, 5, 1}, {131, 67, 259}};

  private final Random random = new Random(1);

  @Test
  public void everyProductMatchesTheLoops() {
    for (int threads = 2; threads >= 1; threads--) {
      Blas blas = new Blas(threads);
      for (int[] size : SIZES) {
        int m = size[0];
        int n = size[1];
        int k = size[2];
        double[] a = numbers(m * k);
        double[] b = numbers(k * n);
        double[] c = numbers(m * n);
        double[] expected = sum(m, n, k, a, b, c);

        float[] plain = floats(c);
        blas.addProduct(m, n, k, floats(a), floats(b), plain);
        float[] left = floats(c);
        blas.addTransposeTimes(m, n, k, floats(turn(a, m, k)), floats(b), left);
        float[] right = floats(c);
        blas.addTimesTranspose(m, n, k, floats(a), floats(turn(b, k, n)), right);
        double[] overwritten = c.clone();
        System.arraycopy(sum(m, n, k, a, b, new double[m * n]), 0, overwritten, 0, m * n);
        blas.timesTranspose(m, n, k, a, turn(b, k, n), c);

        assertThat(List.of(plain, left, right))
            .allMatch(got -> Arrays.equals(got, floats(expected)));
        assertThat(c).isEqualTo(overwritten);
      }
    }
  }

  @Test
  public void aGramMatrixIsAddedBelowTheDiagonal() {
    int n = 13;
    double[] a = numbers(21 * n);
    double[] c = numbers(n * n);
    double[] expected = sum(n, n, 21, turn(a, 21, n), a, c);
    new Blas(1).addGram(n, 21, a, c);
    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        assertThat(c[i * n + j]).isEqualTo(expected[i * n + j]);
      }
    }
  }

  private double[] numbers(int count) {
    return random.ints(count + 3, -9, 10).asDoubleStream().toArray();
  }

  private static double[] sum(int m, int n, int k, double[] a, double[] b, double[] c) {
    double[] sum = c.clone();
    for (int at = 0; at < m * n; at++) {
      for (int i = 0; i < k; i++) {
        sum[at] += a[at / n * k + i] * b[i * n + at % n];
      }
    }
    return sum;
  }

  private static double[] turn(double[] matrix, int rows, int columns) {
    double[] turned = new double[rows * columns];
    Arrays.setAll(turned, at -> matrix[at % rows * columns + at / rows]);
    return turned;
  }

  private static float[] floats(double[] numbers) {
    float[] floats = new float[numbers.length];
    for (int i = 0; i < floats.length; i++) {
      floats[i] = (float) numbers[i];
    }
    return floats;
  }
}
