package io.weft.simulation.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.weft.engine.Scorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * LibSVM's values are scaled and centred for training, and the saved weights take them as the file
 * has them.
 */
public class SavedScaleTest {
  private static final Path CASE =
      Path.of("src/test/resources/cases/unscaled-libsvm").toAbsolutePath();
  private static final String INPUT =
      " --input %s/train.libsvm --validation %1$s/test.libsvm ".formatted(CASE);

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void everyModelScoresAsItWasValidatedAndGoesOnFromThere() throws IOException {
    for (String model :
        List.of("logistic", "fm", "deepfm", "mlp --param task=binary --param hidden=8")) {
      FileJob job = job("--model " + model + INPUT);
      Path saved = job.model();
      assertThat(lossOf(Scorer.load(saved)))
          .as(model)
          .isCloseTo(job.figure("logloss"), within(1e-5))
          .isLessThan(0.46);
      FileJob next = job("--epochs 1 --learning-rate 1e-9 --init-model " + saved + INPUT);
      assertThat(next.figure("logloss")).as(model).isCloseTo(job.figure("logloss"), within(1e-5));
    }
  }

  private static double lossOf(Scorer scorer) throws IOException {
    return Files.readAllLines(CASE.resolve("test.libsvm")).stream()
        .mapToDouble(
            line -> {
              List<String> words = Splitter.on(CharMatcher.anyOf(" :")).splitToList(line);
              long[] indices = new long[words.size() / 2];
              float[] values = new float[indices.length];
              for (int i = 0; i < indices.length; i++) {
                indices[i] = Long.parseLong(words.get(2 * i + 1));
                values[i] = Float.parseFloat(words.get(2 * i + 2));
              }
              double probability = scorer.score(indices, values).value();
              return -Math.log(words.get(0).equals("1") ? probability : 1 - probability);
            })
        .average()
        .orElseThrow();
  }

  private FileJob job(String options) throws IOException {
    return new FileJob(folder(), options);
  }

  private Path folder() {
    return scratch.getRoot().toPath();
  }
}
