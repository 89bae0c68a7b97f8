package io.weft.bench;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.api.Values;
import io.weft.it.rig.Build;
import io.weft.it.rig.Submission;
import io.weft.it.trainer.BatchTimes;
import io.weft.models.Model;
import io.weft.models.Shape;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The built-in {@code logistic} or, with {@code factors}, {@code fm}, noting in a local file when
 * it computes. Pauses are then measured without the master.
 */
public final class TimedTrainer implements Trainer {
  /** A worker notes each batch that takes it longer than this. */
  private static final long RESOLUTION_MILLIS = 5;

  private Model model = load("logistic", Map.of());
  private Path file = Path.of("");
  private long lastNoted;

  static Submission job(Object input, Path file) {
    return Submission.of(input, "out")
        .with("--model", TimedTrainer.class.getName())
        .with(
            "--jars", Build.HOME.resolve("bench/target/weft-bench.jar") + "," + Build.TRAINERS_JAR)
        .withParam("file", file);
  }

  /** When each process computed its first batch. */
  static BatchTimes firstBatchesBeside(BatchTimes all) {
    return new BatchTimes(Path.of(all.file() + "-firsts"));
  }

  @Override
  public Target target() {
    return Target.BINARY;
  }

  @Override
  public List<Table> tables(Setup setup) {
    file = Path.of(setup.text("file", ""));
    String factors = setup.text("factors", "");
    if (!factors.isEmpty()) {
      model = load("fm", Map.of("factors", factors));
    }
    return model.tables();
  }

  @Override
  public double gradient(Batch batch, Values weights, Values gradient) {
    long now = System.currentTimeMillis();
    if (lastNoted == 0) {
      firstBatchesBeside(new BatchTimes(file)).note(now);
    }
    if (now - lastNoted >= RESOLUTION_MILLIS) {
      lastNoted = now;
      new BatchTimes(file).note(now);
    }
    return ((Trainer) model.learner()).gradient(batch, weights, gradient);
  }

  @Override
  public void predict(Batch batch, Values weights, float[] scores) {
    model.learner().predict(batch, weights, scores);
  }

  private static Model load(String name, Map<String, String> params) {
    return Model.load(name, params, Shape.UNKNOWN, TimedTrainer.class.getClassLoader());
  }
}
