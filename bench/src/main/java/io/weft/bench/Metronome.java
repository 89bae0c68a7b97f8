package io.weft.bench;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.api.Values;
import io.weft.models.Model;
import io.weft.models.Shape;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The built-in logistic regression, noting in a local file when it computes. Pauses are then
 * measured by a witness that does not depend on the master.
 */
public final class Metronome implements Trainer {
  private static final long RESOLUTION_MILLIS = 5;

  private final Model logistic =
      Model.load("logistic", Map.of(), Shape.UNKNOWN, Metronome.class.getClassLoader());
  private Path file = Path.of("");
  private long lastNoted;

  /** The longest time between two moments in which no worker computed a batch, in milliseconds. */
  static long longestPause(Path file, long from, long to) {
    try (Stream<String> lines = Files.lines(file)) {
      long[] times = lines.mapToLong(Long::parseLong).sorted().toArray();
      long longest = 0;
      for (int i = 1; i < times.length; i++) {
        if (times[i] > from && times[i - 1] < to) {
          longest = Math.max(longest, times[i] - times[i - 1]);
        }
      }
      return longest;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Target target() {
    return Target.BINARY;
  }

  @Override
  public List<Table> tables(Setup setup) {
    file = Path.of(setup.text("file", ""));
    return logistic.tables();
  }

  @Override
  public double gradient(Batch batch, Values weights, Values gradient) {
    long now = System.currentTimeMillis();
    if (now - lastNoted >= RESOLUTION_MILLIS) {
      lastNoted = now;
      try {
        Files.writeString(file, now + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return ((Trainer) logistic.learner()).gradient(batch, weights, gradient);
  }

  @Override
  public void predict(Batch batch, Values weights, float[] scores) {
    logistic.learner().predict(batch, weights, scores);
  }
}
