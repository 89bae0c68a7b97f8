package io.weft.client.gpucheck;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Floats;
import io.weft.api.Table;
import io.weft.models.Model;
import io.weft.models.Shape;
import io.weft.models.network.NeuralNetwork;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** One training step of a built-in network with seeded weights. */
public final class SyntheticStep extends SyntheticWork {
  private static final int CLASSES = 10;
  private static final float WEIGHT_UNIT = 1f / 64;

  private final SyntheticBatch batch;
  private final NeuralNetwork network;
  private final Map<String, float[]> weights = new HashMap<>();
  private final Map<String, float[]> gradient = new TreeMap<>();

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

  @Override
  List<double[]> results() {
    return gradient.values().stream().map(table -> Doubles.toArray(Floats.asList(table))).toList();
  }

  @Override
  public void close() {
    network.close();
  }

  /** As in a worker, a step begins by zeroing the gradient. */
  @Override
  void run() {
    gradient.values().forEach(numbers -> Arrays.fill(numbers, 0));
    network.gradient(
        batch,
        table -> requireNonNull(weights.get(table.name())),
        table -> requireNonNull(gradient.get(table.name())));
  }
}
