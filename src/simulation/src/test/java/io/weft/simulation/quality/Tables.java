package io.weft.simulation.quality;

import com.google.common.base.Joiner;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes generated rows as CSV. */
final class Tables {
  private Tables() {}

  /** {@code row} draws one row's cells. Returns the file. */
  static Path write(Path file, String header, int rows, long seed, Function<Random, List<?>> row)
      throws IOException {
    Random random = new Random(seed);
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      out.write(header + "\n");
      for (int i = 0; i < rows; i++) {
        out.write(Joiner.on(',').join(row.apply(random)) + "\n");
      }
    }
    return file;
  }

  /** The options of a job on two such files, the second with a quarter of the rows. */
  static String trainAndTest(Path folder, String header, int rows, Function<Random, List<?>> row)
      throws IOException {
    return "--input %s --validation %s --label y "
        .formatted(
            write(folder.resolve("train.csv"), header, rows, 1, row),
            write(folder.resolve("test.csv"), header, rows / 4, 2, row));
  }

  /** A header of y and so many columns. */
  static String wideHeader(int columns) {
    return "y,"
        + IntStream.range(0, columns).mapToObj(i -> "x" + i).collect(Collectors.joining(","));
  }

  /** 1 with the probability that has these log-odds, and otherwise 0. */
  static int flip(Random random, double logOdds) {
    return random.nextDouble() < 1 / (1 + Math.exp(-logOdds)) ? 1 : 0;
  }

  static double rounded(double value) {
    return Math.round(value * 100) / 100.0;
  }
}
