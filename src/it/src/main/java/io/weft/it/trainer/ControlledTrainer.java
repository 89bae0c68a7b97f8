package io.weft.it.trainer;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.api.Values;
import io.weft.models.Model;
import io.weft.models.Shape;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The built-in logistic regression, plus a table that adds 1 to each key of each row. Before every
 * batch it does what its {@link TrainerControl} says. From the table a test reads how often each
 * row was applied.
 */
public final class ControlledTrainer implements Trainer {
  /** The name of the table of counts. */
  public static final String COUNTS = "counts";

  private final Model logistic =
      Model.load("logistic", Map.of(), Shape.UNKNOWN, ControlledTrainer.class.getClassLoader());
  private final Table counts = Table.sparse(COUNTS, 1).withUpdate(Table.Update.SUMMED);

  /** In the environment rather than a parameter, so that it is no part of the job's identity. */
  private final Optional<TrainerControl> control =
      Optional.ofNullable(System.getenv(TrainerControl.VARIABLE))
          .map(Path::of)
          .map(TrainerControl::new);

  @Override
  public Target target() {
    return Target.BINARY;
  }

  /** {@code --param ballast=N} adds a table with N unused numbers for each key. */
  @Override
  public List<Table> tables(Setup setup) {
    List<Table> tables = new ArrayList<>(logistic.tables());
    tables.add(counts);
    int ballast = setup.integer("ballast", 0);
    if (ballast > 0) {
      tables.add(Table.sparse("ballast", ballast));
    }
    return tables;
  }

  @Override
  public double gradient(Batch batch, Values weights, Values gradient) {
    control.ifPresent(TrainerControl::beforeBatch);
    control.ifPresent(TrainerControl::noteTrainingBatch);
    float[] seen = gradient.of(counts);
    for (int entry = 0; entry < batch.end(batch.rows() - 1); entry++) {
      seen[batch.slot(entry)]++;
    }
    return ((Trainer) logistic.learner()).gradient(batch, weights, gradient);
  }

  @Override
  public void predict(Batch batch, Values weights, float[] scores) {
    control.ifPresent(TrainerControl::beforeBatch);
    logistic.learner().predict(batch, weights, scores);
  }
}
