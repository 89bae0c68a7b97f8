package io.weft.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.it.rig.Clicks;
import io.weft.it.rig.Job;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * How long boosting stands still after a worker is killed: from one round's booster to the next.
 */
final class Boosting {
  private static final int KILLS = 10;
  private static final int ROWS = 200_000;

  /** Long enough that the master has closed its account of one fault before the next. */
  private static final Duration BETWEEN = Duration.ofSeconds(4);

  private Boosting() {}

  static void run(Path folder) throws IOException {
    try (MiniCluster mini = MiniCluster.start(folder, List.of())) {
      new Clicks()
          .write(mini.cluster().hdfs(), new org.apache.hadoop.fs.Path("clicks"), ROWS, false);
      Job job =
          mini.cluster()
              .start(
                  Submission.of("clicks", "out")
                      .with("--model xgboost --workers 4 --epochs 100000 --max-restarts 99"));
      for (int kill = 0; kill < KILLS; kill++) {
        Status.Task victim = job.await("a whole job", Status::isWhole).task("worker-" + kill % 4);
        Uninterruptibles.sleepUninterruptibly(BETWEEN);
        job.kill(victim.pid());
        job.awaitReplacement(victim);
        job.awaitProgress();
      }
      mini.cluster().weft("stop", job.id()).expect(0);
      Samples pauses = new Samples();
      job.finish()
          .summary()
          .recoveries()
          .forEach(recovery -> pauses.add(recovery.stalledMillis() / 1e3));
      System.out.printf(
          "| Fault | Longest time between rounds, median | Range |%n|---|---|---|%n| `kill -9` of a"
              + " worker | %s |%n",
          pauses.cells("%.2f s"));
    }
  }
}
