package io.weft.bench;

import io.weft.it.rig.Clicks;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.Job;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * How long boosting stands still after a worker is killed: from one round's booster to the next.
 */
final class Boosting {
  private static final int KILLS = 10;
  private static final int ROWS = 200_000;

  private static final int KILLED_AFTER_ROUNDS = 100;

  private Boosting() {}

  static void run(Path folder) throws IOException {
    try (MiniCluster mini = MiniCluster.start(folder, List.of())) {
      new Clicks()
          .write(mini.cluster().hdfs(), new org.apache.hadoop.fs.Path("clicks"), ROWS, false);
      Samples pauses = new Samples();
      // A job for each kill, because a new group first runs its rows through every tree so far.
      for (int kill = 0; kill < KILLS; kill++) {
        pauses.add(pause(mini.cluster(), kill));
      }
      System.out.printf(
          "| Fault | Longest time between rounds, median | Range |%n|---|---|---|%n| `kill -9` of a"
              + " worker | %s |%n",
          pauses.cells("%.2f s"));
    }
  }

  private static double pause(Cluster cluster, int kill) {
    Job job =
        cluster.start(
            Submission.of("clicks", "out-" + kill)
                .with("--model xgboost --workers 4 --epochs 100000 --max-restarts 0"));
    job.kill(
        job.await("enough rounds", status -> status.step() >= KILLED_AFTER_ROUNDS)
            .task("worker-" + kill % 4)
            .pid());
    long step = job.await("three workers", status -> status.workersAtWork() == 3).step();
    job.await("more rounds", status -> status.step() > step + 10);
    cluster.weft("stop", job.id()).expect(0);
    return job.finish().summary().recoveries().get(0).stalledMillis() / 1e3;
  }
}
