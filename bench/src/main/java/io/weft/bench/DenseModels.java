package io.weft.bench;

import io.weft.it.rig.Submission;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * {@code xgboost}, {@code kmeans} and {@code pca} on a CSV file of numbers, in turns with XGBoost
 * and scikit-learn. Each has both cores, and reads the file.
 */
final class DenseModels {
  private static final int CLUSTERS = 16;
  private static final int ROUNDS_OF_BOOSTING = 50;
  private static final int PASSES = 20;

  /** {@code kmeans} spends so many passes on its first centres. */
  private static final int SEEDING_PASSES = 4;

  private DenseModels() {}

  static void run(Workbench bench) throws IOException {
    for (int[] shape : new int[][] {{2_000_000, 32}, {100_000, 200}}) {
      Path labelled = write(bench.folder().resolve("labelled.csv"), shape[0], shape[1], true);
      Path points = write(bench.folder().resolve("points.csv"), shape[0], shape[1], false);
      String size = ", %s by %s, speed".formatted(shape[0], shape[1]);
      for (int round = 0; round < Workbench.ROUNDS; round++) {
        TimedJob boosted =
            bench.time(
                job(labelled, "xgboost")
                    .with("--label label")
                    .with("--epochs", ROUNDS_OF_BOOSTING)
                    .withParam("eta", 0.3)
                    .withParam("max_depth", 6));
        compare(bench, "xgboost" + size, boosted, labelled, "xgboost", ROUNDS_OF_BOOSTING);
        TimedJob clustered =
            bench.time(
                job(points, "kmeans")
                    .withParam("k", CLUSTERS)
                    .with("--epochs", SEEDING_PASSES + PASSES));
        compare(
            bench,
            "kmeans" + size,
            clustered,
            points,
            "kmeans",
            clustered.summary().rowsPerEpoch().size() - SEEDING_PASSES);
        compare(bench, "pca" + size, bench.time(job(points, "pca")), points, "pca", 1);
      }
    }
  }

  /** Points around more centres than are sought, so that the passes do not end early. */
  static Path write(Path file, int rows, int columns, boolean isLabelled) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    double[] centres = random.doubles(4L * CLUSTERS * columns, -1, 1).toArray();
    try (Writer out = Files.newBufferedWriter(file)) {
      out.append(
          IntStream.range(0, columns)
              .mapToObj(column -> "x" + column)
              .collect(Collectors.joining(",", "", isLabelled ? ",label\n" : "\n")));
      double[] point = new double[columns];
      for (int row = 0; row < rows; row++) {
        int centre = random.nextInt(4 * CLUSTERS) * columns;
        for (int column = 0; column < columns; column++) {
          point[column] = Math.rint(random.nextGaussian(centres[centre + column], 1) * 1e4) / 1e4;
          out.append(column == 0 ? "" : ",").append(Double.toString(point[column]));
        }
        double score = point[0] * point[1] + point[2] - Math.abs(point[3]) + random.nextGaussian();
        out.append(!isLabelled ? "\n" : score > 0 ? ",1\n" : ",0\n");
      }
    }
    return file;
  }

  private static Submission job(Path rows, String model) {
    return Submission.of(rows.toUri(), "out")
        .with("--model", model)
        .with("--workers 1 --worker-cores 2 --worker-memory 4g");
  }

  private static void compare(
      Workbench bench, String name, TimedJob weft, Path rows, String model, int rounds) {
    double[] peer = bench.peer("peers", "dense_speed.py", rows, model, rounds, CLUSTERS);
    bench.results().compare(name, 1 / weft.workingSeconds(), "the peer", 1 / peer[0]);
    bench
        .results()
        .compare(
            name + " of reading", 1 / weft.secondsOf("reading the input"), "the peer", 1 / peer[1]);
  }
}
