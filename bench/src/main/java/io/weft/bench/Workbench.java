package io.weft.bench;

import com.google.common.collect.ObjectArrays;
import com.google.common.io.MoreFiles;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What a benchmark of whole jobs works with: a folder, a cluster and a table of results. */
record Workbench(Path folder, Cluster cluster, ResultTable results) {
  static final int ROUNDS =
      Integer.parseInt(System.getenv().getOrDefault("WEFT_BENCH_ROUNDS", "3"));

  /** Takes some figures. */
  interface Measurement {
    void take(Workbench bench) throws IOException;
  }

  /**
   * Starts a cluster, runs one job so that its archives of shared classes are made, measures and
   * prints.
   */
  static void run(Path folder, Measurement measurement) throws IOException {
    try (MiniCluster mini = MiniCluster.start(folder, List.of())) {
      Workbench bench = new Workbench(folder, mini.cluster(), new ResultTable());
      bench.time(
          onePass(
              bench.write(new ClickGenerator(), ClickGenerator.Form.LIBSVM, 200_000, "warm-up")));
      measurement.take(bench);
      bench.results.print();
    }
  }

  static Submission onePass(Path rows) {
    return Submission.of(rows.toUri(), "out").with("--mode async --epochs 1");
  }

  /** Writes rows to a file. Files of the same name have the same rows in each form. */
  Path write(ClickGenerator generator, ClickGenerator.Form form, int rows, String name)
      throws IOException {
    String suffix =
        switch (form) {
          case LIBSVM -> ".libsvm";
          case VW -> ".vw";
          case CSV_OF_WORDS, CSV_OF_NUMBERS -> ".csv";
        };
    Files.deleteIfExists(folder.resolve(name + suffix + ".cache"));
    return generator.write(folder.resolve(name + suffix), form, rows, name.hashCode());
  }

  /** Reads a file through, so that whoever is timed next finds it in the page cache. */
  static void bringIntoMemory(Path file) {
    try {
      MoreFiles.asByteSource(file).copyTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  TimedJob time(Submission job) {
    bringIntoMemory(Path.of(URI.create(Objects.requireNonNull(job.options().get("--input")))));
    return TimedJob.run(folder, cluster, job);
  }

  /** The numbers that a script of {@code bench/peers} prints. */
  double[] peer(String environment, String script, Path input, Object... others) {
    bringIntoMemory(input);
    Object[] arguments = ObjectArrays.concat((Object) input, others);
    return Peers.numbers(Peers.run(folder, Map.of(), Peers.script(environment, script, arguments)));
  }
}
