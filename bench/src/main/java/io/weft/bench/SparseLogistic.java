package io.weft.bench;

import io.weft.bench.yardstick.BareServer;
import io.weft.it.rig.Build;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Sparse logistic regression over local text, in turns with Vowpal Wabbit, the yardstick and Spark.
 */
final class SparseLogistic {
  private static final int HELD_OUT_ROWS = 100_000;
  private static final int LATER_EPOCHS = 3;

  private final Workbench bench;
  private final ResultTable results;
  private final ClickGenerator generator;
  private final String name;
  private final int rows;
  private final VowpalWabbit vw;
  private final Path text;
  private final Path textForVw;
  private final Path heldOut;
  private final Path heldOutForVw;
  private final Submission job;

  private SparseLogistic(Workbench bench, String name, ClickGenerator generator, int rows)
      throws IOException {
    this.bench = bench;
    this.generator = generator;
    this.name = name + ": ";
    this.rows = rows;
    results = bench.results();
    vw = new VowpalWabbit(bench.folder());
    text = bench.write(generator, ClickGenerator.Form.LIBSVM, rows, "rows");
    textForVw = bench.write(generator, ClickGenerator.Form.VW, rows, "rows");
    heldOut = bench.write(generator, ClickGenerator.Form.LIBSVM, HELD_OUT_ROWS, "held-out");
    heldOutForVw = bench.write(generator, ClickGenerator.Form.VW, HELD_OUT_ROWS, "held-out");
    vw.makeModel(textForVw);
    job = Workbench.onePass(text).with("--validation", heldOut.toUri());
  }

  /** The input that the goals are set for. */
  static void run(Workbench bench) throws IOException {
    SparseLogistic clicks = new SparseLogistic(bench, "5M rows", new ClickGenerator(), 5_000_000);
    for (int round = 0; round < Workbench.ROUNDS; round++) {
      TimedJob onePass = clicks.onePass();
      clicks.yardstick(onePass);
      clicks.otherUses(onePass);
    }
  }

  /** A smaller input, a larger one and one of another shape. */
  static void runOthers(Workbench bench) throws IOException {
    SparseLogistic small = new SparseLogistic(bench, "1M rows", new ClickGenerator(), 1_000_000);
    for (int round = 0; round < Workbench.ROUNDS; round++) {
      small.otherUses(small.onePass());
    }
    SparseLogistic large = new SparseLogistic(bench, "20M rows", new ClickGenerator(), 20_000_000);
    for (int round = 0; round < Workbench.ROUNDS; round++) {
      large.onePass();
    }
    SparseLogistic wide =
        new SparseLogistic(bench, "1M rows with numbers", ClickGenerator.withNumbers(), 1_000_000);
    for (int round = 0; round < Workbench.ROUNDS; round++) {
      wide.otherUses(wide.onePass());
    }
  }

  /** Both times are from the command's start, since Spark's includes its own. */
  static void runBesideSpark(Workbench bench) throws IOException {
    for (int millions : new int[] {1, 5}) {
      SparseLogistic clicks =
          new SparseLogistic(
              bench, millions + "M rows", new ClickGenerator(), millions * 1_000_000);
      clicks.spark(bench.time(clicks.job));
    }
  }

  private TimedJob onePass() {
    VowpalWabbit.Run peer = vw.train(textForVw);
    TimedJob weft = bench.time(job);
    results.compare(
        name + "rows a second", weft.rowsPerSecond(), "VW", rows / peer.workingSeconds());
    results.compare(name + "seconds in all", weft.seconds(), "VW", peer.seconds());
    results.compare(
        name + "log loss", weft.summary().measure("logloss"), "VW", vw.logLoss(heldOutForVw));
    System.err.printf(
        "%sWeft took %.2f s, and VW %.2f s.%n", name, weft.workingSeconds(), peer.workingSeconds());
    results.add(name + "seconds of reading", weft.secondsOf("reading the input"));
    results.add(name + "megabytes", weft.usage().peakMegabytes());
    return weft;
  }

  /** With the same batches, both servers exchange as many keys. */
  private void yardstick(TimedJob weft) {
    Workbench.bringIntoMemory(text);
    double[] bare =
        Peers.numbers(
            Peers.run(
                bench.folder(),
                Map.of(),
                List.of(
                    Build.JAVA,
                    "-cp",
                    System.getProperty("java.class.path"),
                    BareServer.class.getName(),
                    text,
                    weft.batchSize())));
    results.compare(name + "rows a second, again", weft.rowsPerSecond(), "yardstick", bare[0]);
    results.compare(
        name + "server's ns a key",
        weft.usage().servingSeconds() * 1e9 / bare[2],
        "yardstick",
        bare[1] * 1e9 / bare[2]);
    results.compare(
        name + "workers' ns a row",
        weft.usage().seconds("worker") * 1e9 / rows,
        "yardstick",
        bare[3] * 1e9 / rows);
  }

  private void otherUses(TimedJob onePass) {
    TimedJob predicted = bench.time(Submission.predict("out/model", text.toUri(), "scores"));
    results.compare(
        name + "predictions a second",
        predicted.rowsPerSecond(),
        "VW",
        rows / vw.predict(textForVw).workingSeconds());
    double later =
        bench.time(job.with("--epochs", 1 + LATER_EPOCHS)).secondsOf("training")
            - onePass.secondsOf("training");
    results.compare(
        name + "rows a second in later epochs",
        LATER_EPOCHS * (rows / later),
        "VW",
        rows / vw.trainFromCache(textForVw).workingSeconds());
    TimedJob sync = bench.time(job.with("--mode sync"));
    results.compare(
        name + "rows a second in sync mode",
        sync.rowsPerSecond(),
        "async",
        onePass.rowsPerSecond());
    results.add(name + "log loss in sync mode", sync.summary().measure("logloss"));
  }

  private void spark(TimedJob weft) {
    double loss = weft.summary().measure("logloss");
    double[] spark =
        bench.peer("peers", "mllib_speed.py", text, heldOut, generator.features(), loss);
    results.compare(name + "seconds in all", weft.seconds(), "Spark", spark[0]);
    results.compare(name + "log loss", loss, "Spark", spark[1]);
    results.add(name + "Spark's iterations", spark[2]);
  }
}
