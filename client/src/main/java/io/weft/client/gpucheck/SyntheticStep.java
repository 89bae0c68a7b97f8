package io.weft.client.gpucheck;

import static java.util.Objects.requireNonNull;

import io.weft.api.Table;
import io.weft.models.Model;
import io.weft.models.Shape;
import io.weft.models.network.NeuralNetwork;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/**
 * One training step of a built-in network with seeded weights, which can be repeated, timed and
 * compared with the same step on another device. For one thread.
 */
public final class SyntheticStep implements AutoCloseable {
  private static final int CLASSES = 10;
  private static final float WEIGHT_UNIT = 1f / 64;

  private final SyntheticBatch batch;
  private final NeuralNetwork network;
  private final Map<String, float[]> weights = new HashMap<>();
  private final Map<String, float[]> gradient = new HashMap<>();

  /** With {@code gpus} at 0 the step runs on the CPU, and otherwise on the first visible GPU. */
  public SyntheticStep(String name, String hidden, SyntheticBatch batch, int threads, int gpus) {
    Shape shape =
        new Shape(CLASSES, batch.columns(), batch.slots(), batch.columns(), threads, gpus);
    Model model = Model.load(name, Map.of("hidden", hidden), shape, Model.class.getClassLoader());
    this.batch = batch;
    this.network = (NeuralNetwork) model.learner();
    Random random = new Random(2);
    for (Table table : model.tables()) {
      int size = table.width() * (table.isSparse() ? batch.slots() : 1);
      float range = Math.max(table.initialRange(), 2 * WEIGHT_UNIT);
      weights.put(table.name(), SyntheticBatch.multiples(size, range, WEIGHT_UNIT, random));
      gradient.put(table.name(), new float[size]);
    }
  }

  /**
   * Warms up for the length of {@code window}, and returns the mean time of a step over as long
   * again.
   */
  public double millis(Duration window) {
    // The first step loads code and allocates, which may take longer than the whole warm-up.
    run();
    meanMillis(window);
    return meanMillis(window);
  }

  /**
   * The largest difference between this step's last gradient and that of {@code expected}. Each
   * table's difference is taken as a share of its largest number in {@code expected}. NaN if either
   * gradient holds a NaN.
   */
  public double differenceFrom(SyntheticStep expected) {
    double worst = 0;
    for (Map.Entry<String, float[]> table : expected.gradient.entrySet()) {
      float[] right = table.getValue();
      float[] got = requireNonNull(gradient.get(table.getKey()));
      double largest = Float.MIN_NORMAL;
      double difference = 0;
      for (int i = 0; i < right.length; i++) {
        largest = Math.max(largest, Math.abs(right[i]));
        difference = Math.max(difference, Math.abs(right[i] - got[i]));
      }
      worst = Math.max(worst, difference / largest);
    }
    return worst;
  }

  @Override
  public void close() {
    network.close();
  }

  private double meanMillis(Duration window) {
    long start = System.nanoTime();
    int steps = 0;
    do {
      run();
      steps++;
    } while (System.nanoTime() - start < window.toNanos());
    return (System.nanoTime() - start) / 1e6 / steps;
  }

  /** As in a worker, a step begins by zeroing the gradient. */
  private void run() {
    gradient.values().forEach(numbers -> Arrays.fill(numbers, 0));
    network.gradient(
        batch,
        table -> requireNonNull(weights.get(table.name())),
        table -> requireNonNull(gradient.get(table.name())));
  }
}
