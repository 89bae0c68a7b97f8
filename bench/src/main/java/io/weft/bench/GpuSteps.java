package io.weft.bench;

import io.weft.client.gpucheck.SyntheticBatch;
import io.weft.client.gpucheck.SyntheticPass;
import io.weft.client.gpucheck.SyntheticStep;
import io.weft.it.rig.Build;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * The time that a network takes to turn weights and a batch into a gradient: Weft's on the first
 * GPU and on the CPU, and PyTorch's on that GPU. Also the time of a pass of {@code kmeans} and
 * {@code pca}, on the GPU and on the CPU. The {@code python3} on the PATH must have a CUDA build of
 * PyTorch.
 */
final class GpuSteps {
  private static final int ROUNDS = 3;
  private static final Duration WINDOW = Duration.ofMillis(200);

  /** The order of the figures that {@code gpu_speed.py} prints for each case. */
  private static final List<String> PEERS =
      List.of(
          "PyTorch with copies",
          "PyTorch with copies as a graph",
          "PyTorch resident",
          "PyTorch resident as a graph");

  /** A network and a batch in which each column has {@code choices} features. */
  record Case(String model, int rows, int columns, int choices, String hidden) {
    @Override
    public String toString() {
      return "%s:%s:%s:%s:%s".formatted(model, rows, columns, choices, hidden);
    }
  }

  /** The code was tuned on the first four only. */
  static final List<Case> CASES =
      List.of(
          new Case("mlp", 256, 784, 1, "256,128"),
          new Case("mlp", 512, 784, 1, "4096,4096"),
          new Case("mlp", 8192, 784, 1, "1024,1024"),
          new Case("deepfm", 1024, 39, 100, "400,400,400"),
          new Case("mlp", 1000, 300, 1, "700,333"),
          new Case("mlp", 64, 2000, 1, "512"),
          new Case("mlp", 3000, 50, 1, "1500,1500,1500"));

  private GpuSteps() {}

  static void run(Path folder) {
    List<Object> command =
        new ArrayList<>(
            List.of("python3", Build.HOME.resolve("bench/peers/gpu_speed.py"), WINDOW.toMillis()));
    command.addAll(CASES);
    int cores = Runtime.getRuntime().availableProcessors();
    ResultTable figures = new ResultTable();
    for (int round = 0; round < ROUNDS; round++) {
      double[] peers = Peers.numbers(Peers.run(folder, Map.of(), command));
      int next = 0;
      for (Case each : CASES) {
        figures.add(each + ", ms, Weft with a GPU and 1 core", millis(each, 1, 1));
        figures.add(each + ", ms, Weft with a GPU and all cores", millis(each, cores, 1));
        figures.add(each + ", ms, Weft on 1 core", millis(each, 1, 0));
        figures.add(each + ", ms, Weft on all cores", millis(each, cores, 0));
        for (String peer : PEERS) {
          figures.add(each + ", ms, " + peer, peers[next++]);
        }
      }
      timePasses(figures);
    }
    figures.print();
  }

  private static void timePasses(ResultTable figures) {
    for (int columns : new int[] {32, 1000}) {
      SyntheticBatch batch = SyntheticBatch.of(8192, columns, 1, new Random(1));
      timePass(figures, "kmeans", Map.of("k", "16"), batch);
      timePass(figures, "kmeans", Map.of("k", "1000"), batch);
      timePass(figures, "pca", Map.of(), batch);
    }
  }

  private static void timePass(
      ResultTable figures, String model, Map<String, String> params, SyntheticBatch batch) {
    try (SyntheticPass gpu = new SyntheticPass(model, params, batch, 1);
        SyntheticPass cpu = new SyntheticPass(model, params, batch, 0)) {
      figures.compare(
          "%s %s, %s by %s, ms with a GPU".formatted(model, params, batch.rows(), batch.columns()),
          gpu.millis(WINDOW),
          "1 core",
          cpu.millis(WINDOW));
    }
  }

  static double millis(Case each, int threads, int gpus) {
    SyntheticBatch batch =
        SyntheticBatch.of(each.rows(), each.columns(), each.choices(), new Random(1));
    try (SyntheticStep step =
        new SyntheticStep(each.model(), each.hidden(), batch, threads, gpus)) {
      return step.millis(WINDOW);
    }
  }
}
