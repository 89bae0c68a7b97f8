package io.weft.bench;

import com.google.common.collect.ImmutableList;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Result;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * One pass of sparse logistic regression over local text, in turns with Vowpal Wabbit and Spark.
 */
final class SparseLogistic {
  private static final int UPDATES = 512;
  private static final int HELD_OUT_ROWS = 100_000;
  private static final Pattern VW_LOSS = Pattern.compile("average loss = ([\\d.]+)");

  private final Path folder;
  private final Cluster cluster;
  private final ClickGenerator generator = new ClickGenerator();
  private final ResultTable results = new ResultTable();
  private final Path heldOut;
  private final Path heldOutForVw;

  private SparseLogistic(Path folder, Cluster cluster) throws IOException {
    this.folder = folder;
    this.cluster = cluster;
    heldOut =
        generator.write(folder.resolve("held-out"), ClickGenerator.Form.LIBSVM, HELD_OUT_ROWS, 2);
    heldOutForVw =
        generator.write(folder.resolve("held-out.vw"), ClickGenerator.Form.VW, HELD_OUT_ROWS, 2);
  }

  static void run(Path folder) throws IOException {
    try (MiniCluster mini = MiniCluster.start(folder, List.of())) {
      SparseLogistic regression = new SparseLogistic(folder, mini.cluster());
      regression.measure(1, 3);
      regression.measure(10, 1);
      regression.results.print();
    }
  }

  private void measure(int millions, int rounds) throws IOException {
    int rows = millions * 1_000_000;
    Path text = generator.write(folder.resolve("rows"), ClickGenerator.Form.LIBSVM, rows, 3);
    Path forVw = generator.write(folder.resolve("rows.vw"), ClickGenerator.Form.VW, rows, 3);
    Submission job =
        Submission.of(text.toUri(), "out")
            .with("--validation", heldOut.toUri())
            .with("--mode async --epochs 1 --optimizer ftrl --worker-memory 2g")
            .with("--batch-size", rows / UPDATES);
    String size = millions + "M rows: ";
    for (int round = 0; round < rounds; round++) {
      long began = System.nanoTime();
      vw("-d", forVw, "-b", 22, "-f", "model.vw", "--quiet");
      double seconds = (System.nanoTime() - began) / 1e9;
      TimedJob async = TimedJob.run(folder, cluster, job);
      double loss = async.summary().measure("logloss");
      results.compare(
          size + "rows a second", async.summary().rowsPerSecond(), "VW", rows / seconds);
      results.compare(size + "seconds in all", async.seconds(), "VW", seconds);
      results.compare(size + "log loss", loss, "VW", lossOfVw());
      results.add(size + "megabytes", async.peakMegabytes());
      if (millions == 1) {
        Summary sync = TimedJob.run(folder, cluster, job.with("--mode sync")).summary();
        results.add(
            size + "sync's rows a second over async's",
            sync.rowsPerSecond() / (double) async.summary().rowsPerSecond());
        results.add(size + "log loss in sync mode", sync.measure("logloss"));
      }
      if (millions == 1 && round == 0) {
        double[] spark =
            Peers.numbers(
                Peers.run(
                    folder,
                    Map.of(),
                    Peers.script(
                        "peers", "mllib_speed.py", text, heldOut, ClickGenerator.FEATURES, loss)));
        results.compare(
            size + (spark[1] <= loss ? "seconds to Weft's loss" : "seconds, Spark falling short"),
            async.seconds(),
            "Spark",
            spark[0]);
        results.add(size + "Spark's log loss", spark[1]);
        results.add(size + "Spark's iterations", spark[2]);
      }
    }
  }

  private double lossOfVw() {
    String report = vw("-d", heldOutForVw, "-t", "-i", "model.vw");
    return Double.parseDouble(VW_LOSS.matcher(report).results().findFirst().orElseThrow().group(1));
  }

  private String vw(Object... arguments) {
    Result result =
        Peers.run(
            folder,
            Map.of(),
            Peers.python(
                "peers",
                ImmutableList.builder()
                    .add("-m", "vowpalwabbit", "--loss_function", "logistic")
                    .add(arguments)
                    .build()));
    return result.out() + result.err();
  }
}
