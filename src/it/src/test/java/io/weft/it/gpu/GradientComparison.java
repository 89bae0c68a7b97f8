package io.weft.it.gpu;

import static java.util.stream.Collectors.joining;

import io.weft.api.Batch;
import io.weft.api.Table;
import io.weft.api.Trainer;
import io.weft.client.gpucheck.SyntheticBatch;
import io.weft.models.Model;
import io.weft.models.Shape;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

/**
 * A process that takes training steps on the GPU that it sees and on the CPU, for seeded networks
 * and batches, and prints the largest difference for each: a share of its table's largest gradient.
 */
public final class GradientComparison {
  /** On both sides of the smallest kernel's 32 and 64. gpu-check reaches the larger kernels. */
  private static final int[] SIZES = {1, 2, 15, 17, 31, 33, 63, 64, 65, 129, 257};

  private static final int COLUMNS = 7;

  private final Random random = new Random(11);

  private GradientComparison() {}

  public static void main(String[] args) throws Exception {
    GradientComparison gradients = new GradientComparison();
    for (int network = 0; network < 24; network++) {
      gradients.compare(network % 3 == 0 ? "deepfm" : "mlp");
    }
  }

  private void compare(String name) throws Exception {
    String hidden =
        IntStream.rangeClosed(0, random.nextInt(3))
            .mapToObj(i -> "" + size())
            .collect(joining(","));
    Model cpu = load(name, hidden, 0);
    Model gpu = load(name, hidden, 1);
    // Batches grow, shrink and turn from dense to sparse under one model, as they do in a job.
    for (int step = 0; step < 4; step++) {
      Batch batch = batch(size(), step % 2 == 0 ? 1 + random.nextInt(10) : 40);
      Map<String, float[]> weights = numbers(cpu, batch, 0.3f);
      Map<String, float[]> expected = gradient(cpu, batch, weights);
      Map<String, float[]> got = gradient(gpu, batch, weights);
      double worst = 0;
      for (String table : expected.keySet()) {
        float[] right = expected.get(table);
        double largest =
            IntStream.range(0, right.length)
                .mapToDouble(i -> Math.abs(right[i]))
                .reduce(1e-30, Math::max);
        for (int i = 0; i < right.length; i++) {
          worst = Math.max(worst, Math.abs(right[i] - got.get(table)[i]) / largest);
        }
      }
      System.out.printf("%s %s of %s rows: %s%n", name, hidden, batch.rows(), worst);
    }
    ((AutoCloseable) gpu.learner()).close();
  }

  private int size() {
    return SIZES[random.nextInt(SIZES.length)];
  }

  private static Model load(String name, String hidden, int gpus) {
    return Model.load(
        name, Map.of("hidden", hidden), new Shape(3, COLUMNS, 0, COLUMNS, 1, gpus), null);
  }

  /** On a new thread, since a model may be called from any. */
  private Map<String, float[]> gradient(Model model, Batch batch, Map<String, float[]> weights)
      throws Exception {
    Map<String, float[]> gradient = numbers(model, batch, 0);
    FutureTask<Double> step =
        new FutureTask<>(
            () ->
                ((Trainer) model.learner())
                    .gradient(
                        batch,
                        table -> weights.get(table.name()),
                        table -> gradient.get(table.name())));
    new Thread(step).start();
    step.get();
    return gradient;
  }

  private Map<String, float[]> numbers(Model model, Batch batch, float range) {
    Map<String, float[]> tables = new TreeMap<>();
    for (Table table : model.tables()) {
      tables.put(
          table.name(),
          SyntheticBatch.numbers(
              table.width() * (table.isSparse() ? batch.slots() : 1), range, random));
    }
    return tables;
  }

  private Batch batch(int rows, int choices) {
    return SyntheticBatch.of(rows, COLUMNS, choices, random);
  }
}
