package io.weft.bench;

import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The time and memory of a whole job with some number of files or lanes, and with ten times that.
 */
final class Tenfold {
  private static final int ROWS_IN_A_FILE = 100;

  private Tenfold() {}

  static void run(Path folder) throws IOException {
    ResultTable results = new ResultTable();
    ClickGenerator generator = new ClickGenerator();
    Path input = Files.createDirectory(folder.resolve("rows"));
    Submission job = Submission.of(input.toUri(), "out").with("--mode async --epochs 1");
    Map<String, TimedJob> runs = new LinkedHashMap<>();
    try (MiniCluster mini = MiniCluster.start(folder, List.of())) {
      for (int files : new int[] {1000, 10_000}) {
        for (int file = 0; file < files; file++) {
          generator.write(
              input.resolve("part-" + file), ClickGenerator.Form.LIBSVM, ROWS_IN_A_FILE, file);
        }
        runs.put(files + " files", TimedJob.run(folder, mini.cluster(), job));
      }
      for (int lanes : new int[] {100, 1000}) {
        runs.put(
            lanes + " lanes", TimedJob.run(folder, mini.cluster(), job.with("--lanes", lanes)));
      }
    }
    runs.forEach(
        (name, run) -> {
          results.add(name + ", seconds", run.seconds());
          results.add(name + ", megabytes", run.usage().peakMegabytes());
        });
    results.print();
  }
}
