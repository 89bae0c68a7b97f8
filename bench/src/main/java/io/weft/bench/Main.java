package io.weft.bench;

import com.google.common.collect.ImmutableSortedMap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.fs.FileUtil;

/** Runs the benchmark that the argument names, in a temporary folder. */
public final class Main {
  private interface Benchmark {
    void run(Path folder) throws IOException;
  }

  private static final Map<String, Benchmark> ALL =
      ImmutableSortedMap.<String, Benchmark>naturalOrder()
          .put("boosting", Boosting::run)
          .put("checkpoint", Checkpoints::run)
          .put("clicks", onCluster(SparseLogistic::run))
          .put("clicks-others", onCluster(SparseLogistic::runOthers))
          .put("cores", onCluster(Cores::run))
          .put("dense", onCluster(DenseModels::run))
          .put("fm", onCluster(Factorization::run))
          .put("formats", onCluster(Formats::run))
          .put("spark", onCluster(SparseLogistic::runBesideSpark))
          .put("many-tasks", ManyTasks::run)
          .put("goodput", Goodput::run)
          .put("gpu", GpuSteps::run)
          .put("growth", TableGrowth::run)
          .put("mlp", Perceptron::run)
          .put("quality", Quality::run)
          .put("recovery", Recovery::run)
          .put("restart", RankRestart::run)
          .put("save-load", onCluster(SavedModels::saveAndLoad))
          .put("scorer", onCluster(SavedModels::score))
          .put("start", StartupTime::run)
          .put("tenfold", Tenfold::run)
          .put("wire", Exchanges::run)
          .buildOrThrow();

  private Main() {}

  private static Benchmark onCluster(Workbench.Measurement measurement) {
    return folder -> Workbench.run(folder, measurement);
  }

  public static void main(String[] args) throws IOException {
    Benchmark benchmark = args.length == 1 ? ALL.get(args[0]) : null;
    if (benchmark == null) {
      System.err.println("Usage: bench/run " + String.join("|", ALL.keySet()));
      System.exit(2);
      return;
    }
    Path folder = Files.createTempDirectory("weft-bench-");
    Locale.setDefault(Locale.ROOT);
    benchmark.run(folder);
    FileUtil.fullyDelete(folder.toFile());
  }
}
