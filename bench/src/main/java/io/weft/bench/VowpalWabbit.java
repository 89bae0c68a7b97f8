package io.weft.bench;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ObjectArrays;
import io.weft.it.rig.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** Runs and times Vowpal Wabbit's logistic regression, with 22 bits of hash. */
final class VowpalWabbit {
  private static final Pattern LOSS = Pattern.compile("average loss = ([\\d.]+)");

  /** One process. The working time leaves out what the same process takes on no rows. */
  record Run(double seconds, double workingSeconds) {}

  private final Path folder;
  private final Path noRows;

  VowpalWabbit(Path folder) throws IOException {
    this.folder = folder;
    noRows = Files.writeString(folder.resolve("no-rows.vw"), "");
  }

  /** One pass over text. It saves no model, as Weft's export is not in its working time either. */
  Run train(Path rows) {
    return time(rows, "-b", 22);
  }

  /** Trains the model that {@link #predict} and {@link #logLoss} use. */
  void makeModel(Path rows) {
    run(rows, "-b", 22, "-f", "model.vw", "--quiet");
  }

  /** One pass over its cache of parsed rows, which is made first. */
  Run trainFromCache(Path rows) {
    Path cache = Path.of(rows + ".cache");
    if (!Files.exists(cache)) {
      run(rows, "-b", 22, "-c", "--quiet");
    }
    Workbench.bringIntoMemory(cache);
    return time(rows, "-b", 22, "-c");
  }

  Run predict(Path rows) {
    return time(rows, "-t", "-i", "model.vw", "--link", "logistic", "-p", "predictions.vw");
  }

  double logLoss(Path rows) {
    return Double.parseDouble(
        LOSS.matcher(run(rows, "-t", "-i", "model.vw"))
            .results()
            .findFirst()
            .orElseThrow()
            .group(1));
  }

  private Run time(Path rows, Object... options) {
    Workbench.bringIntoMemory(rows);
    Object[] quiet = ObjectArrays.concat(options, "--quiet");
    long began = System.nanoTime();
    run(noRows, quiet);
    long between = System.nanoTime();
    run(rows, quiet);
    long whole = System.nanoTime() - between;
    return new Run(whole / 1e9, (whole - (between - began)) / 1e9);
  }

  private String run(Path rows, Object... options) {
    Result result =
        Peers.run(
            folder,
            Map.of(),
            Peers.python(
                "peers",
                ImmutableList.builder()
                    .add("-m", "vowpalwabbit", "--loss_function", "logistic", "-d", rows)
                    .add(options)
                    .build()));
    return result.out() + result.err();
  }
}
