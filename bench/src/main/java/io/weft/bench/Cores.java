package io.weft.bench;

import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What more cores and more servers do to a job's time and to its processor time. */
final class Cores {
  private static final int ROWS = 1_000_000;

  private Cores() {}

  static void run(Workbench bench) throws IOException {
    Path text = bench.write(new ClickGenerator(), ClickGenerator.Form.LIBSVM, ROWS, "rows");
    Path points = DenseModels.write(bench.folder().resolve("points.csv"), ROWS, 32, false);
    Submission sparse = Submission.of(text.toUri(), "out").with("--epochs 3 --workers 1");
    for (int round = 0; round < Workbench.ROUNDS; round++) {
      for (String model : List.of("logistic --mode async", "fm")) {
        Submission job = sparse.with("--model " + model);
        TimedJob one = bench.time(job);
        for (String more : List.of("--worker-cores 2", "--server-cores 2", "--servers 4")) {
          compare(bench, model + " " + more, bench.time(job.with(more)), one);
        }
      }
      Submission clusters =
          Submission.of(points.toUri(), "out").with("--model kmeans --epochs 20 --workers 1");
      compare(
          bench,
          "kmeans --worker-cores 2",
          bench.time(clusters.with("--worker-cores 2")),
          bench.time(clusters));
    }
  }

  private static void compare(Workbench bench, String name, TimedJob more, TimedJob one) {
    bench
        .results()
        .add(name + ", rows a second over one's", more.rowsPerSecond() / one.rowsPerSecond());
    for (String role : List.of("worker", "server")) {
      bench
          .results()
          .add(
              name + ", " + role + "s' processor time over one's",
              more.usage().seconds(role) / one.usage().seconds(role));
    }
  }
}
