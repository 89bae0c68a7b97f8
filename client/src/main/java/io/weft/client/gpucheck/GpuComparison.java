package io.weft.client.gpucheck;

import io.weft.models.gpu.GpuFault;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;

/**
 * The child process of {@code gpu-check}. It takes training steps and passes on the first GPU that
 * it sees and on one core, and prints how far their results differ and how long they take. It exits
 * with 1 if they differ too much or CUDA fails. Main thread.
 */
final class GpuComparison {
  /**
   * The largest difference allowed between the gradients, as a share of the largest number in the
   * CPU's.
   */
  private static final double TOLERANCE = 1e-4;

  private static final double TOLERANCE_OF_DOUBLES = 1e-12;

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
      agrees &= comparePass("kmeans", Map.of("k", "37"));
      agrees &= comparePass("pca", Map.of());
      System.exit(agrees ? 0 : 1);
    } catch (GpuFault e) {
      System.out.println("  " + e.getMessage());
      System.exit(1);
    }
  }

  private static boolean compare(
      String title, String model, String hidden, int rows, int columns, int choices) {
    SyntheticBatch batch = SyntheticBatch.of(rows, columns, choices, new Random(1));
    return compare(
        "A step of " + title, gpus -> new SyntheticStep(model, hidden, batch, 1, gpus), TOLERANCE);
  }

  private static boolean comparePass(String model, Map<String, String> params) {
    SyntheticBatch batch = SyntheticBatch.of(523, 67, 1, new Random(1));
    return compare(
        "A pass of " + model,
        gpus -> new SyntheticPass(model, params, batch, gpus),
        TOLERANCE_OF_DOUBLES);
  }

  private static boolean compare(
      String title, IntFunction<SyntheticWork> withGpus, double tolerance) {
    try (SyntheticWork cpu = withGpus.apply(0);
        SyntheticWork gpu = withGpus.apply(1)) {
      double cpuMillis = cpu.millis(WINDOW);
      double gpuMillis = gpu.millis(WINDOW);
      double difference = gpu.differenceFrom(cpu);
      boolean agrees = difference <= tolerance;
      System.out.printf(
          Locale.ROOT,
          "  %-34s %10.1e %10.3f %10.3f  %s%n",
          title,
          difference,
          gpuMillis,
          cpuMillis,
          agrees ? "ok" : "DIFFERS");
      return agrees;
    }
  }
}
