package io.weft.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.it.rig.Job;
import io.weft.it.rig.MiniCluster;
import io.weft.it.trainer.BatchTimes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/**
 * What checkpoints of a 1 GB table cost a job, at the default interval. Each cycle, from one commit
 * to the next, is set against its own quiet part.
 */
final class Checkpoints {
  private static final int CYCLES = Workbench.ROUNDS;

  /** Within the 30 s between a commit and the start of the next checkpoint. */
  private static final Duration QUIET = Duration.ofSeconds(28);

  private Checkpoints() {}

  static void run(Path folder) throws IOException {
    ResultTable results = new ResultTable();
    Path rows =
        new ClickGenerator()
            .write(folder.resolve("rows"), ClickGenerator.Form.LIBSVM, 1_000_000, 3);
    Path batchTimes = folder.resolve("batch-times");
    try (MiniCluster mini = MiniCluster.start(folder, List.of())) {
      Job job =
          mini.cluster()
              .start(
                  TimedTrainer.job(rows.toUri(), batchTimes)
                      .withParam("factors", 128)
                      .with(
                          "--mode async --epochs 1000 --server-memory 4g --workers 1"
                              + " --worker-memory 2g"));
      // In the first cycle the table is still growing.
      long from = awaitCommit(job);
      for (int cycle = 0; cycle < CYCLES; cycle++) {
        long to = awaitCommit(job);
        long quietUntil = from + QUIET.toMillis();
        results.add(
            "Throughput over the quiet part's",
            rate(batchTimes, from, to) / rate(batchTimes, from, quietUntil));
        results.add(
            "Longest time between batches, quiet, ms",
            new BatchTimes(batchTimes).longestPause(from, quietUntil));
        results.add(
            "The same during a checkpoint, ms",
            new BatchTimes(batchTimes).longestPause(quietUntil, to));
        results.add("Seconds from commit to commit", (to - from) / 1e3);
        results.add(
            "Gigabytes written",
            mini.cluster()
                    .hdfs()
                    .getContentSummary(
                        new org.apache.hadoop.fs.Path(
                            requireNonNull(job.status().checkpoint()).path()))
                    .getLength()
                / 1e9);
        from = to;
      }
    }
    results.print();
  }

  private static long awaitCommit(Job job) {
    long step = job.status().checkpointStep();
    Uninterruptibles.sleepUninterruptibly(QUIET);
    job.await("a checkpoint", status -> status.checkpointStep() > step);
    return System.currentTimeMillis();
  }

  private static double rate(Path batchTimes, long from, long to) {
    return LongStream.of(new BatchTimes(batchTimes).times())
            .filter(time -> time >= from && time < to)
            .count()
        / (double) (to - from);
  }
}
