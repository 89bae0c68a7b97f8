package io.weft.models.pca;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.Test;

/** The decomposition against its definition. */
public class EigenDecompositionTest {
  @Test
  public void vectorsAreOrthonormalAndGiveTheMatrixBackAtAnyRankAndScale() {
    Random random = new Random(1);
    for (int trial = 0; trial < 400; trial++) {
      int n = 1 + random.nextInt(trial % 40 == 0 ? 120 : 16);
      int decades = trial % 3 * 10;
      double[] scales =
          random.doubles(n).map(u -> u < 0.2 ? 0 : Math.pow(10, decades * (2 * u - 1))).toArray();
      double[][] matrix = new double[n][n];
      for (int rank = random.nextInt(n + 2); rank > 0; rank--) {
        double[] x = Arrays.stream(scales).map(scale -> scale * random.nextInt(-1, 2)).toArray();
        for (int at = 0; at < n * n; at++) {
          matrix[at / n][at % n] += x[at / n] * x[at % n];
        }
      }
      check(matrix);
    }
  }

  @Test
  public void hundredsOfEqualColumnsConverge() {
    double[][] matrix = new double[300][300];
    Stream.of(matrix).forEach(row -> Arrays.fill(row, 1));
    check(matrix);
  }

  private static void check(double[][] matrix) {
    int n = matrix.length;
    EigenDecomposition eigen =
        EigenDecomposition.of(Stream.of(matrix).map(double[]::clone).toArray(double[][]::new));
    double[][] v = eigen.vectors();
    double trace = IntStream.range(0, n).mapToDouble(i -> matrix[i][i]).sum();
    double skew = 0;
    double miss = 0;
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        double dot = 0;
        double back = 0;
        for (int c = 0; c < n; c++) {
          dot += v[i][c] * v[j][c];
          back += eigen.values()[c] * v[c][i] * v[c][j];
        }
        skew = Math.max(skew, Math.abs(dot - (i == j ? 1 : 0)));
        miss = Math.max(miss, Math.abs(back - matrix[i][j]));
      }
    }
    assertThat(skew).isLessThan(1e-13);
    assertThat(miss).isLessThanOrEqualTo(1e-13 * trace);
  }
}
