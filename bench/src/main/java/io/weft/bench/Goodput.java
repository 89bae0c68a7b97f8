package io.weft.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.it.rig.Job;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.IntConsumer;

/** Rows a second while a worker is killed every 30 s, with undisturbed stretches between. */
final class Goodput {
  private static final int ROUNDS = Workbench.ROUNDS;
  private static final int KILLS_IN_A_ROUND = 4;
  private static final int WORKERS = 2;
  private static final Duration PERIOD = Duration.ofSeconds(30);

  private Goodput() {}

  static void run(Path folder) throws IOException {
    ResultTable results = new ResultTable();
    Path rows =
        new ClickGenerator()
            .write(folder.resolve("rows"), ClickGenerator.Form.LIBSVM, 1_000_000, 3);
    try (MiniCluster mini = MiniCluster.start(folder, List.of())) {
      Job job =
          mini.cluster()
              .start(
                  Submission.of(rows.toUri(), "out")
                      .with("--mode async --epochs 100000 --max-restarts 99")
                      .with("--workers", WORKERS));
      job.awaitCheckpoint();
      for (int round = 0; round < ROUNDS; round++) {
        double undisturbed = rowsPerSecond(job, 1, period -> {});
        double withKills =
            rowsPerSecond(
                job,
                KILLS_IN_A_ROUND,
                period -> job.kill(job.status().task("worker-" + period % WORKERS).pid()));
        results.compare("Rows a second", withKills, "undisturbed", undisturbed);
      }
    }
    results.print();
  }

  private static double rowsPerSecond(Job job, int periods, IntConsumer fault) {
    long rows = job.status().rows();
    long began = System.nanoTime();
    for (int period = 0; period < periods; period++) {
      fault.accept(period);
      Uninterruptibles.sleepUninterruptibly(
          PERIOD.multipliedBy(period + 1).minusNanos(System.nanoTime() - began));
    }
    return (job.status().rows() - rows) * 1e9 / (System.nanoTime() - began);
  }
}
