package io.weft.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileUtil;

/** Runs the benchmark that the argument names, in a temporary folder. */
public final class Main {
  private interface Benchmark {
    void run(Path folder) throws IOException;
  }

  private static final Map<String, Benchmark> ALL =
      new TreeMap<>(
          Map.of("recovery", Recovery::run, "boosting", Boosting::run, "restart", Restart::run));

  private Main() {}

  public static void main(String[] args) throws IOException {
    Benchmark benchmark = args.length == 1 ? ALL.get(args[0]) : null;
    if (benchmark == null) {
      System.err.println("Usage: bench/run " + String.join("|", ALL.keySet()));
      System.exit(2);
      return;
    }
    Path folder = Files.createTempDirectory("weft-bench-");
    benchmark.run(folder);
    FileUtil.fullyDelete(folder.toFile());
  }
}
