package io.weft.bench;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.Job;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * One {@code bin/weft submit}, from the start of its process to its end.
 *
 * @param peakMegabytes the most that the job's processes held together
 */
record TimedJob(double seconds, long peakMegabytes, Summary summary) {
  private static final Duration LOOK_EVERY = Duration.ofMillis(500);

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
      Job job = new Job(cluster, client.application(), submission.output());
      long peak = 0;
      for (; !ended.isDone(); Uninterruptibles.sleepUninterruptibly(LOOK_EVERY)) {
        peak =
            Math.max(peak, job.processes().stream().mapToLong(TimedJob::residentKilobytes).sum());
      }
      return new TimedJob(
          (ended.join() - began) / 1e9, peak >> 10, client.result().expect(0).summary());
    }
  }

  private static long residentKilobytes(ProcessHandle process) {
    try (Stream<String> lines = Files.lines(Path.of("/proc/" + process.pid(), "status"))) {
      return lines
          .filter(line -> line.startsWith("VmRSS"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    } catch (IOException | UncheckedIOException gone) {
      return 0;
    }
  }
}
