package io.weft.bench;

import io.weft.api.Batch;
import io.weft.api.Trainer;
import io.weft.client.gpucheck.SyntheticBatch;
import io.weft.core.HumanReadable;
import io.weft.core.settings.Settings;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.models.Model;
import io.weft.models.Shape;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Shard;
import io.weft.ps.table.Step;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;

/**
 * A step of {@code mlp} and of PyTorch on one dense batch: weights, gradient and Adam, with no
 * network.
 */
final class Perceptron {
  private static final int ROUNDS = 5;
  private static final int ROWS = 256;
  private static final int COLUMNS = 784;
  private static final Duration WINDOW = Duration.ofSeconds(2);

  private Perceptron() {}

  static void run(Path folder) {
    ResultTable results = new ResultTable();
    for (int threads : new int[] {1, 2}) {
      for (int round = 0; round < ROUNDS; round++) {
        results.compare(
            "Rows a second on " + HumanReadable.count(threads, "core"),
            rowsPerSecond(threads),
            "PyTorch",
            Peers.numbers(
                Peers.run(
                    folder,
                    Map.of(),
                    Peers.script("pytorch", "mlp_speed.py", threads, ROWS, WINDOW.toSeconds())))[
                0]);
      }
    }
    results.print();
  }

  private static double rowsPerSecond(int threads) {
    Model model =
        Model.load(
            "mlp",
            Map.of(),
            new Shape(10, COLUMNS, COLUMNS, COLUMNS, threads, 0),
            Perceptron.class.getClassLoader());
    Shard shard =
        new Shard(
            model.tables(),
            Partitions.ALL,
            new LearningSettings(
                new Settings(
                    Map.of(
                        "weft.optimizer",
                        "adam",
                        "weft.learning-rate",
                        "0.001",
                        "weft.l2",
                        "0",
                        "weft.seed",
                        "1")),
                1),
            new TaskThreads(threads));
    Batch batch = SyntheticBatch.of(ROWS, COLUMNS, 1, new Random(1));
    Parameters weights = shard.newParameters();
    Parameters gradient = shard.newParameters();
    LongStream.range(0, COLUMNS).forEach(weights.keys()::add);
    gradient.keys().set(weights.keys());
    long steps = 0;
    double rate = 0;
    // The first window warms up.
    for (int window = 0; window < 2; window++) {
      long began = System.nanoTime();
      long before = steps;
      while (System.nanoTime() - began < WINDOW.toNanos()) {
        shard.read(weights);
        gradient.zero();
        ((Trainer) model.learner()).gradient(batch, weights, gradient);
        shard.update(gradient, new Step(++steps, ROWS, 1));
      }
      rate = (steps - before) * ROWS * 1e9 / (System.nanoTime() - began);
    }
    return rate;
  }
}
