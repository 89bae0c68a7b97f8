package io.weft.bench;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Seeded clicks from a known logistic model. Each field of a row has one of its values, which are
 * log-uniform.
 */
final class ClickGenerator {
  /** The mean score, which makes about 28% of the rows positive. */
  private static final double MEAN_SCORE = -1.45;

  /** How a row is written. In the tables a field is a column, of words or of whole numbers. */
  enum Form {
    LIBSVM,
    VW,
    CSV_OF_WORDS,
    CSV_OF_NUMBERS
  }

  private final int fields;
  private final int values;
  private final boolean isOneHot;
  private final double[] weights;
  private final double bias;

  /** 39 one-hot fields, with a million features in all. Weft was tuned on these. */
  ClickGenerator() {
    this(39, 25_641, true);
  }

  private ClickGenerator(int fields, int values, boolean isOneHot) {
    this.fields = fields;
    this.values = values;
    this.isOneHot = isOneHot;
    weights = new double[features()];
    SplittableRandom random = new SplittableRandom(1);
    double mean = 0;
    for (int feature = 0; feature < weights.length; feature++) {
      weights[feature] = random.nextGaussian(0, 0.3);
      mean += weights[feature] * Math.log1p(1.0 / (feature % values + 1)) / Math.log(values + 1);
    }
    bias = MEAN_SCORE - (isOneHot ? mean : mean / 2);
  }

  /** 100 fields with 4 million features in all, each with a number from 0 to 1. */
  static ClickGenerator withNumbers() {
    return new ClickGenerator(100, 40_000, false);
  }

  int features() {
    return fields * values;
  }

  /** The same seed gives the same rows in every form. */
  Path write(Path file, Form form, int rows, long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    StringBuilder line = new StringBuilder();
    try (Writer out = Files.newBufferedWriter(file)) {
      if (form == Form.CSV_OF_WORDS || form == Form.CSV_OF_NUMBERS) {
        out.append(
            IntStream.range(0, fields)
                .mapToObj(field -> ",c" + field)
                .collect(Collectors.joining("", "label", "\n")));
      }
      for (int row = 0; row < rows; row++) {
        line.setLength(0);
        double score = bias;
        for (int field = 0; field < fields; field++) {
          int feature =
              field * values + (int) Math.exp(random.nextDouble() * Math.log(values + 1)) - 1;
          double number = isOneHot ? 1 : random.nextInt(1, 1000) / 1e3;
          score += weights[feature] * number;
          append(line, form, feature + 1, number);
        }
        boolean isClick = random.nextDouble() < 1 / (1 + Math.exp(-score));
        out.append(isClick ? "1" : form == Form.VW ? "-1" : "0")
            .append(form == Form.VW ? " |" : "")
            .append(line)
            .append('\n');
      }
    }
    return file;
  }

  private void append(StringBuilder line, Form form, int index, double number) {
    switch (form) {
      case CSV_OF_WORDS -> line.append(",v").append(Integer.toHexString(index * 0x9E3779B1));
      case CSV_OF_NUMBERS -> line.append(',').append(index);
      case LIBSVM, VW -> {
        line.append(' ').append(index);
        if (!isOneHot) {
          line.append(':').append(number);
        } else if (form == Form.LIBSVM) {
          line.append(":1");
        }
      }
    }
  }
}
