package io.weft.bench;

import io.weft.it.rig.MiniCluster;
import io.weft.it.trainer.BatchTimes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** From the start of {@code bin/weft submit} to the first batch, with two workers and a server. */
final class StartupTime {
  private static final int ROUNDS = 5;

  private StartupTime() {}

  static void run(Path folder) throws IOException {
    ResultTable results = new ResultTable();
    Path rows =
        new ClickGenerator().write(folder.resolve("rows"), ClickGenerator.Form.LIBSVM, 10_000, 3);
    try (MiniCluster mini = MiniCluster.start(folder, List.of())) {
      for (int round = 0; round < ROUNDS; round++) {
        Path batchTimes = folder.resolve("batch-times-" + round);
        long began = System.currentTimeMillis();
        TimedJob job =
            TimedJob.run(
                folder,
                mini.cluster(),
                TimedTrainer.job(rows.toUri(), batchTimes).with("--epochs 1"));
        results.add(
            "Seconds to the first step", (new BatchTimes(batchTimes).times()[0] - began) / 1e3);
        results.add("Seconds to the end", job.seconds());
      }
    }
    results.print();
  }
}
