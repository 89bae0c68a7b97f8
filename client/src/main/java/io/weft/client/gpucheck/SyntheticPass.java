package io.weft.client.gpucheck;

import io.weft.api.PassTrainer;
import io.weft.models.Model;
import io.weft.models.Shape;
import io.weft.models.gpu.DenseModel;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One pass of {@code kmeans} or {@code pca} over one batch, from seeded weights. */
public final class SyntheticPass extends SyntheticWork {
  private final SyntheticBatch batch;
  private final PassTrainer trainer;
  private final double[] state;
  private double[] scanned = {};

  /** With {@code gpus} at 0 the pass runs on the CPU, and otherwise on the first visible GPU. */
  public SyntheticPass(String name, Map<String, String> params, SyntheticBatch batch, int gpus) {
    this.batch = batch;
    Shape shape = new Shape(0, batch.columns(), batch.slots(), batch.columns(), 1, gpus);
    trainer = (PassTrainer) Model.load(name, params, shape, Model.class.getClassLoader()).learner();
    state =
        trainer.resume(table -> SyntheticBatch.multiples(table.width(), 1, 1f / 64, new Random(2)));
  }

  @Override
  public void close() {
    ((DenseModel) trainer).close();
  }

  @Override
  void run() {
    scanned = trainer.scan(state, List.of(batch), new Random(3));
  }

  @Override
  List<double[]> results() {
    return List.of(scanned);
  }
}
