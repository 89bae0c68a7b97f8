package io.weft.simulation.job.gradient;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.api.Values;
import java.util.List;

/**
 * A trainer whose model shows what was applied to it. Two tables count: one by row, and one that
 * every batch changes on every server. The others learn, in a way that any other order, grouping or
 * staleness of the batches changes in the low bits.
 */
public final class CountingTrainer implements Trainer {
  static final Table COUNTS = Table.sparse("counts", 1).withUpdate(Table.Update.SUMMED);
  static final Table KEY_SUM = Table.dense("keySum", 6).withUpdate(Table.Update.SUMMED);
  static final Table FACTORS = Table.sparse("factors", 2).withInitialRange(0.5f);
  static final Table MIXER = Table.dense("mixer", 6).withInitialRange(0.5f);
  public static final List<Table> TABLES = List.of(COUNTS, KEY_SUM, FACTORS, MIXER);

  private final Runnable onBatch;
  private final Runnable onScoring;

  /** For loading a saved model, whose scoring takes no time. */
  public CountingTrainer() {
    this(() -> {}, () -> {});
  }

  public CountingTrainer(Runnable onBatch, Runnable onScoring) {
    this.onScoring = onScoring;
    this.onBatch = onBatch;
  }

  @Override
  public Target target() {
    return Target.REGRESSION;
  }

  @Override
  public List<Table> tables(Setup setup) {
    return TABLES;
  }

  @Override
  public double gradient(Batch batch, Values weights, Values gradient) {
    onBatch.run();
    float[] factors = weights.of(FACTORS);
    float[] mixer = weights.of(MIXER);
    double loss = 0;
    for (int row = 0; row < batch.rows(); row++) {
      // A row's first feature is its own.
      int own = batch.slot(batch.start(row));
      gradient.of(COUNTS)[own] += 1;
      for (int j = 0; j < KEY_SUM.width(); j++) {
        gradient.of(KEY_SUM)[j] += batch.key(own);
      }
      float error = score(batch, row, weights) - batch.label(row);
      loss += error * error;
      for (int entry = batch.start(row); entry < batch.end(row); entry++) {
        for (int j = 0; j < MIXER.width(); j++) {
          int at = batch.slot(entry) * 2 + j % 2;
          gradient.of(FACTORS)[at] += error * batch.value(entry) * mixer[j];
          gradient.of(MIXER)[j] += error * batch.value(entry) * factors[at];
        }
      }
    }
    return loss;
  }

  @Override
  public void predict(Batch batch, Values weights, float[] scores) {
    onScoring.run();
    for (int row = 0; row < batch.rows(); row++) {
      scores[row] = score(batch, row, weights);
    }
  }

  /** Between -1 and 1, so that stale weights cannot make the loss run away. */
  private static float score(Batch batch, int row, Values weights) {
    float[] factors = weights.of(FACTORS);
    float[] mixer = weights.of(MIXER);
    float sum = 0;
    for (int entry = batch.start(row); entry < batch.end(row); entry++) {
      for (int j = 0; j < MIXER.width(); j++) {
        sum += batch.value(entry) * factors[batch.slot(entry) * 2 + j % 2] * mixer[j];
      }
    }
    return sum / (1 + Math.abs(sum));
  }
}
