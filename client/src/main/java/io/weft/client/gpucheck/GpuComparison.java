package io.weft.client.gpucheck;

import static java.util.Objects.requireNonNull;

import io.weft.api.Table;
import io.weft.models.Params;
import io.weft.models.Shape;
import io.weft.models.common.Blas;
import io.weft.models.gpu.GpuFault;
import io.weft.models.gpu.GpuMatrix;
import io.weft.models.gpu.Kernels;
import io.weft.models.linear.Bias;
import io.weft.models.network.CpuStack;
import io.weft.models.network.DeepFm;
import io.weft.models.network.Mlp;
import io.weft.models.network.NeuralNetwork;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The child process of {@code gpu-check}. Runs every kernel and whole training steps on the first
 * GPU that it sees and on one core, at sizes that are no multiple of a tile, and prints a table.
 * Exits with 1 if they differ or CUDA fails. Main thread.
 */
public final class GpuComparison {
  /** Of the difference, as a share of the largest number in the processor's result. */
  private static final double TOLERANCE = 1e-4;

  private static final int ROWS = 257;
  private static final int INPUTS = 301;
  private static final int OUTPUTS = 131;
  private static final Duration WARM_UP = Duration.ofMillis(100);
  private static final Duration TIMING = Duration.ofMillis(100);
  private static final String ROW = "  %-34s %10s %10s %10s  %s%n";

  private final Random random = new Random(1);
  private boolean agrees = true;

  private GpuComparison() {}

  public static void main(String[] args) {
    GpuComparison comparison = new GpuComparison();
    System.out.printf(ROW, "", "Difference", "GPU ms", "1 core ms", "");
    try {
      try (Kernels gpu = new Kernels()) {
        comparison.kernels(gpu);
      }
      comparison.step("mlp", "dense", Mlp::new, 1);
      comparison.step("mlp", "sparse", Mlp::new, 20);
      comparison.step("deepfm", "sparse", DeepFm::new, 20);
    } catch (GpuFault e) {
      System.out.println("  " + e.getMessage());
      System.exit(1);
    }
    System.exit(comparison.agrees ? 0 : 1);
  }

  private void kernels(Kernels gpu) {
    Blas blas = new Blas(1);
    float[] x = SyntheticBatch.numbers(ROWS * INPUTS, 1, random);
    float[] w = SyntheticBatch.numbers(INPUTS * OUTPUTS, 1, random);
    float[] b = SyntheticBatch.numbers(OUTPUTS, 1, random);
    float[] dy = SyntheticBatch.numbers(ROWS * OUTPUTS, 1, random);
    GpuMatrix onX = upload(gpu, ROWS, INPUTS, x);
    GpuMatrix onW = upload(gpu, INPUTS, OUTPUTS, w);
    GpuMatrix onB = upload(gpu, 1, OUTPUTS, b);
    GpuMatrix onDy = upload(gpu, ROWS, OUTPUTS, dy);
    Bias bias = new Bias("bias", OUTPUTS);
    // First, so that x is what ReLU gives from here on, on both sides.
    kernel(
        "rectify",
        gpu,
        onX,
        gpu::rectify,
        out -> {
          CpuStack.rectify(x, x.length);
          System.arraycopy(x, 0, out, 0, x.length);
        });
    kernel(
        "forward",
        gpu,
        gpu.matrix(),
        y -> gpu.forward(onX, onW, onB, true, y),
        y -> {
          bias.forward(ROWS, table -> b, y);
          blas.addProduct(ROWS, OUTPUTS, INPUTS, x, w, y);
          CpuStack.rectify(y, y.length);
        });
    kernel(
        "weight_gradient",
        gpu,
        gpu.matrix(),
        dw -> gpu.weightGradient(onX, onDy, dw),
        dw -> blas.addTransposeTimes(INPUTS, OUTPUTS, ROWS, x, dy, dw));
    kernel(
        "input_gradient",
        gpu,
        gpu.matrix(),
        dx -> gpu.inputGradient(onX, true, onW, onDy, dx),
        dx -> {
          blas.addTimesTranspose(ROWS, INPUTS, OUTPUTS, dy, w, dx);
          CpuStack.backThroughRelu(x, dx, dx.length);
        });
    kernel(
        "bias_gradient",
        gpu,
        gpu.matrix(),
        db -> gpu.biasGradient(onDy, db),
        db -> bias.backward(ROWS, dy, table -> db));
  }

  /** The time is that of a launch and the wait for it, without copies. */
  private void kernel(
      String name,
      Kernels gpu,
      GpuMatrix result,
      Consumer<GpuMatrix> onGpu,
      Consumer<float[]> onCpu) {
    double gpuMillis =
        millis(
            () -> {
              onGpu.accept(result);
              gpu.await();
            });
    float[] got = new float[result.size()];
    result.download();
    gpu.await();
    result.addTo(got);
    float[] expected = new float[got.length];
    double cpuMillis =
        millis(
            () -> {
              Arrays.fill(expected, 0);
              onCpu.accept(expected);
            });
    report("Kernel " + name, difference(expected, got), gpuMillis, cpuMillis);
  }

  /** The time is that of the whole step, with its copies and the part that the processor does. */
  private void step(String model, String kind, Supplier<NeuralNetwork> maker, int choices) {
    SyntheticBatch batch = SyntheticBatch.of(ROWS, choices == 1 ? INPUTS : 23, choices, random);
    Step cpu = Step.take(maker, batch, 0);
    Step gpu = Step.take(maker, batch, 1);
    double worst =
        cpu.gradient().keySet().stream()
            .mapToDouble(
                table ->
                    difference(
                        requireNonNull(cpu.gradient().get(table)),
                        requireNonNull(gpu.gradient().get(table))))
            .max()
            .orElseThrow();
    report("A step of %s, %s input".formatted(model, kind), worst, gpu.millis(), cpu.millis());
  }

  private record Step(Map<String, float[]> gradient, double millis) {
    static Step take(Supplier<NeuralNetwork> maker, SyntheticBatch batch, int gpus) {
      Random random = new Random(2);
      Shape shape = new Shape(10, batch.columns(), batch.slots(), batch.columns(), 1, gpus);
      Map<String, float[]> weights = new HashMap<>();
      Map<String, float[]> gradient = new HashMap<>();
      try (NeuralNetwork network = maker.get()) {
        for (Table table : network.tables(new Params(Map.of("hidden", "203,67"), shape))) {
          int size = table.width() * (table.isSparse() ? batch.slots() : 1);
          weights.put(table.name(), SyntheticBatch.multiples(size, 0.1f, 1f / 64, random));
          gradient.put(table.name(), new float[size]);
        }
        return new Step(
            gradient,
            GpuComparison.millis(
                () -> {
                  gradient.values().forEach(numbers -> Arrays.fill(numbers, 0));
                  network.gradient(
                      batch,
                      table -> requireNonNull(weights.get(table.name())),
                      table -> requireNonNull(gradient.get(table.name())));
                }));
      }
    }
  }

  private void report(String what, double difference, double gpuMillis, double cpuMillis) {
    boolean close = difference <= TOLERANCE;
    agrees &= close;
    System.out.printf(
        ROW,
        what,
        String.format(Locale.ROOT, "%.1e", difference),
        String.format(Locale.ROOT, "%.3f", gpuMillis),
        String.format(Locale.ROOT, "%.3f", cpuMillis),
        close ? "ok" : "DIFFERS");
  }

  private static GpuMatrix upload(Kernels gpu, int rows, int columns, float[] numbers) {
    GpuMatrix matrix = gpu.matrix();
    matrix.upload(rows, columns, numbers);
    return matrix;
  }

  /** NaN if either has one. */
  private static double difference(float[] expected, float[] got) {
    double largest = Float.MIN_NORMAL;
    double worst = 0;
    for (int i = 0; i < expected.length; i++) {
      largest = Math.max(largest, Math.abs(expected[i]));
      worst = Math.max(worst, Math.abs(expected[i] - got[i]));
    }
    return worst / largest;
  }

  private static double millis(Runnable work) {
    // The first run loads code, which may take longer than the whole warm-up.
    work.run();
    meanMillis(work, WARM_UP);
    return meanMillis(work, TIMING);
  }

  private static double meanMillis(Runnable work, Duration time) {
    long start = System.nanoTime();
    int runs = 0;
    do {
      work.run();
      runs++;
    } while (System.nanoTime() - start < time.toNanos());
    return (System.nanoTime() - start) / 1e6 / runs;
  }
}
