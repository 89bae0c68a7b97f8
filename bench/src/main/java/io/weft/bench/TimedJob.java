package io.weft.bench;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.Job;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * One {@code bin/weft submit} or {@code predict}, from the start of its process to its end.
 *
 * @param usage what its tasks had used when they were last seen
 */
record TimedJob(double seconds, JobUsage usage, Summary summary) {
  private static final Duration LOOK_EVERY = Duration.ofMillis(250);

  /** The phases from a job's first read to its last update or prediction. */
  private static final List<String> WORKING_PHASES =
      List.of("reading the input", "loading the model into the servers", "training", "predicting");

  static Child submit(Path folder, Cluster cluster, Submission submission) {
    return new Child(
        folder,
        Map.of("HADOOP_CONF_DIR", cluster.confFolder().toString()),
        ImmutableList.builder()
            .add(Build.SCRIPT)
            .addAll(submission.withSwitch("--overwrite").words())
            .build());
  }

  static TimedJob run(Path folder, Cluster cluster, Submission submission) {
    long began = System.nanoTime();
    try (Child client = submit(folder, cluster, submission)) {
      CompletableFuture<Long> ended = client.handle().onExit().thenApply(gone -> System.nanoTime());
      JobUsage usage = new JobUsage(new Job(cluster, client.application(), submission.output()));
      for (; !ended.isDone(); Uninterruptibles.sleepUninterruptibly(LOOK_EVERY)) {
        usage.look();
      }
      return new TimedJob((ended.join() - began) / 1e9, usage, client.result().expect(0).summary());
    }
  }

  double workingSeconds() {
    return WORKING_PHASES.stream().mapToDouble(this::secondsOf).sum();
  }

  double secondsOf(String phase) {
    return summary.phases().getOrDefault(phase, 0.0);
  }

  /** From the first read to the last update. */
  double rowsPerSecond() {
    return summary.rowsPerEpoch().stream().mapToLong(Long::longValue).sum() / workingSeconds();
  }

  int batchSize() {
    return Integer.parseInt(
        Objects.requireNonNull(summary.training().settings().get("batch-size")));
  }
}
