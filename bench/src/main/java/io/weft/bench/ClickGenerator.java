package io.weft.bench;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** Seeded clicks from a known logistic model: 39 one-hot fields whose values are log-uniform. */
final class ClickGenerator {
  private static final int FIELDS = 39;
  private static final int VALUES = 25_641;
  static final int FEATURES = FIELDS * VALUES;

  /** The mean score, which makes about 28% of the rows positive. */
  private static final double MEAN_SCORE = -1.45;

  /** How a row is written. */
  enum Form {
    LIBSVM("1", "0", ":1"),
    VW("1 |", "-1 |", "");
    final String click;
    final String miss;
    final String value;

    Form(String click, String miss, String value) {
      this.click = click;
      this.miss = miss;
      this.value = value;
    }
  }

  private final double[] weights = new double[FEATURES];
  private final double bias;

  ClickGenerator() {
    SplittableRandom random = new SplittableRandom(1);
    double mean = 0;
    for (int feature = 0; feature < FEATURES; feature++) {
      weights[feature] = random.nextGaussian(0, 0.3);
      mean += weights[feature] * Math.log1p(1.0 / (feature % VALUES + 1)) / Math.log(VALUES + 1);
    }
    bias = MEAN_SCORE - mean;
  }

  /** The same seed gives the same rows in either form. */
  Path write(Path file, Form form, int rows, long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    StringBuilder features = new StringBuilder();
    try (Writer out = Files.newBufferedWriter(file)) {
      for (int row = 0; row < rows; row++) {
        features.setLength(0);
        double score = bias;
        for (int field = 0; field < FIELDS; field++) {
          int feature =
              field * VALUES + (int) Math.exp(random.nextDouble() * Math.log(VALUES + 1)) - 1;
          score += weights[feature];
          features.append(' ').append(feature + 1).append(form.value);
        }
        out.append(random.nextDouble() < 1 / (1 + Math.exp(-score)) ? form.click : form.miss)
            .append(features)
            .append('\n');
      }
    }
    return file;
  }
}
