package io.weft.client.gpucheck;

import io.weft.models.gpu.GpuFault;
import java.time.Duration;
import java.util.Locale;
import java.util.Random;

/**
 * The child process of {@code gpu-check}. It takes training steps on the first GPU that it sees and
 * on one core, and prints how far their gradients differ and how long they take. It exits with 1 if
 * they differ too much or CUDA fails. Main thread.
 */
final class GpuComparison {
  /**
   * The largest difference allowed between the gradients, as a share of the largest number in the
   * CPU's.
   */
  private static final double TOLERANCE = 1e-4;

  private static final Duration WINDOW = Duration.ofMillis(100);

  private GpuComparison() {}

  public static void main(String[] args) {
    System.out.printf("  %-34s %10s %10s %10s%n", "", "Difference", "GPU ms", "1 core ms");
    try {
      // No size is a multiple of the kernels' tile size, so partial tiles are tested. The last
      // three comparisons are large enough for the kernels with larger tiles.
      boolean agrees = compare("mlp, dense input", "mlp", "203,67", 257, 301, 1);
      agrees &= compare("mlp, sparse input", "mlp", "203,67", 257, 23, 20);
      agrees &= compare("deepfm, sparse input", "deepfm", "203,67", 257, 23, 20);
      agrees &= compare("mlp, large batch", "mlp", "523", 1031, 35, 1);
      agrees &= compare("mlp, larger batch", "mlp", "1031", 2053, 19, 1);
      agrees &= compare("mlp, wide layers", "mlp", "1031,523", 35, 2053, 1);
      System.exit(agrees ? 0 : 1);
    } catch (GpuFault e) {
      System.out.println("  " + e.getMessage());
      System.exit(1);
    }
  }

  private static boolean compare(
      String title, String model, String hidden, int rows, int columns, int choices) {
    SyntheticBatch batch = SyntheticBatch.of(rows, columns, choices, new Random(1));
    try (SyntheticStep cpu = new SyntheticStep(model, hidden, batch, 1, 0);
        SyntheticStep gpu = new SyntheticStep(model, hidden, batch, 1, 1)) {
      double cpuMillis = cpu.millis(WINDOW);
      double gpuMillis = gpu.millis(WINDOW);
      double difference = gpu.differenceFrom(cpu);
      boolean agrees = difference <= TOLERANCE;
      System.out.printf(
          Locale.ROOT,
          "  A step of %-24s %10.1e %10.3f %10.3f  %s%n",
          title,
          difference,
          gpuMillis,
          cpuMillis,
          agrees ? "ok" : "DIFFERS");
      return agrees;
    }
  }
}
