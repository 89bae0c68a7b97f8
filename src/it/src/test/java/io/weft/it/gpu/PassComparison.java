package io.weft.it.gpu;

import io.weft.client.gpucheck.SyntheticBatch;
import io.weft.client.gpucheck.SyntheticPass;
import java.time.Duration;
import java.util.Map;
import java.util.Random;

/**
 * A process that runs passes of {@code kmeans} and {@code pca} on the GPU that it sees and on the
 * CPU, and prints the difference for each.
 */
public final class PassComparison {
  private PassComparison() {}

  public static void main(String[] args) {
    for (int rows : new int[] {1, 16, 33, 4100}) {
      for (int columns : new int[] {2, 15, 16, 35}) {
        SyntheticBatch batch = SyntheticBatch.of(rows, columns, 1, new Random(rows));
        compare("kmeans", Map.of("k", "" + (columns + 1)), batch);
        compare("pca", Map.of(), batch);
      }
    }
  }

  private static void compare(String model, Map<String, String> params, SyntheticBatch batch) {
    try (SyntheticPass cpu = new SyntheticPass(model, params, batch, 0);
        SyntheticPass gpu = new SyntheticPass(model, params, batch, 1)) {
      cpu.millis(Duration.ZERO);
      gpu.millis(Duration.ZERO);
      System.out.printf(
          "%s, %s by %s: %s%n", model, batch.rows(), batch.columns(), gpu.differenceFrom(cpu));
    }
  }
}
