package io.weft.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.bench.Release.Way;
import io.weft.it.rig.Child;
import io.weft.it.rig.Cluster;
import io.weft.it.rig.Job;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Waiting;
import io.weft.it.trainer.BatchTimes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.hadoop.fs.FileUtil;

/**
 * How soon a tiny job starts and ends, a command answers, and a killed worker trains again. Release
 * 0.1.0 and this one take turns on one cluster. The job has two workers and a server.
 */
final class StartupTime {
  private static final int ROUNDS = Integer.parseInt(System.getenv().getOrDefault("ROUNDS", "5"));
  private static final Duration SETTLING = Duration.ofSeconds(1);

  private final Release earlier = Release.earlier("0.1.0");
  private final ResultTable results = new ResultTable();
  private final Path folder;
  private final Path rows;

  /** Where the cluster's nodes keep their archives of shared classes, and where the commands do. */
  private final Path nodeArchives;

  private final Path userArchives;
  private int runs;

  private record JobTimes(double firstStep, double end, String application) {}

  private StartupTime(Path folder) throws IOException {
    this.folder = folder;
    rows =
        new ClickGenerator().write(folder.resolve("rows"), ClickGenerator.Form.LIBSVM, 10_000, 3);
    nodeArchives = folder.resolve("node-archives");
    userArchives = folder.resolve("user-archives");
  }

  static void run(Path folder) throws IOException {
    StartupTime bench = new StartupTime(folder);
    Child process = MiniCluster.launch(folder, keepingArchivesIn(bench.nodeArchives), List.of());
    try (MiniCluster mini = MiniCluster.awaitReady(folder, process)) {
      // The daemons' own first job is slow, whichever release submits it.
      bench.job(bench.earlier, Way.SCRIPT, List.of());
      for (int round = 0; round < ROUNDS; round++) {
        bench.compareJobs(Way.SCRIPT);
        bench.compareCommands(bench.compareJobs(Way.RUN_JAR));
        bench.compare(
            "A killed worker's next step", release -> bench.restart(release, mini.cluster()));
      }
    }
    bench.compareLocalJobs();
    bench.results.print();
  }

  /** Returns the last job's application. */
  private String compareJobs(Way way) {
    forgetArchives();
    // With a new cache, the first job must also upload Weft's jar, and the nodes must fetch it.
    List<String> cache = List.of("--cache-dir", "cache-" + runs);
    JobTimes first = job(Release.CURRENT, way, cache);
    JobTimes baseline = job(earlier, way, List.of());
    JobTimes later = job(Release.CURRENT, way, cache);
    for (JobTimes times : List.of(later, first)) {
      String job = times.equals(first) ? "first job" : "later job";
      results.compare(
          "%s, %s, first step".formatted(way.label, job),
          times.firstStep(),
          earlier.name(),
          baseline.firstStep());
      results.compare(
          "%s, %s, end".formatted(way.label, job), times.end(), earlier.name(), baseline.end());
    }
    return later.application();
  }

  private void compareCommands(String application) {
    compare("RunJar, status", release -> command(release, List.of("status", application), 0));
    compare(
        "RunJar, refused submit",
        release -> command(release, Submission.of("absent", "refused").words(), 2));
  }

  private void compareLocalJobs() {
    List<String> local = List.of("--local");
    forgetArchives();
    double first = job(Release.CURRENT, Way.SCRIPT, local).end();
    results.compare(
        "--local, first job", first, earlier.name(), job(earlier, Way.SCRIPT, local).end());
    for (int round = 0; round < ROUNDS; round++) {
      compare("--local, later job", release -> job(release, Way.SCRIPT, local).end());
    }
  }

  private void compare(String name, ToDoubleFunction<Release> seconds) {
    double baseline = seconds.applyAsDouble(earlier);
    results.compare(name, seconds.applyAsDouble(Release.CURRENT), earlier.name(), baseline);
  }

  private JobTimes job(Release release, Way way, List<String> more) {
    BatchTimes batches = nextBatchTimes();
    List<String> words = new ArrayList<>(submission(batches).with("--epochs 1").words());
    words.addAll(more);
    settle();
    long began = System.currentTimeMillis();
    try (Child client = start(release, way, words)) {
      double end = secondsUntilEnd(client, began);
      String application = client.result().expect(0).summary().application();
      return new JobTimes((batches.times()[0] - began) / 1e3, end, application);
    }
  }

  private double command(Release release, List<String> words, int exitCode) {
    settle();
    long began = System.currentTimeMillis();
    try (Child client = start(release, Way.RUN_JAR, words)) {
      double seconds = secondsUntilEnd(client, began);
      client.result().expect(exitCode);
      return seconds;
    }
  }

  /**
   * From {@code kill -9} of one worker to the first batch of its next process. The other worker
   * trains on meanwhile.
   */
  private double restart(Release release, Cluster cluster) {
    BatchTimes batches = nextBatchTimes();
    Submission submission = submission(batches).with("--epochs 100000").withSwitch("--detach");
    try (Child client = start(release, Way.SCRIPT, submission.words())) {
      Job job = new Job(cluster, client.result().expect(0).out().strip(), submission.output());
      long pid = job.await("a whole job", Status::isWhole).task("worker-1").pid();
      Uninterruptibles.sleepUninterruptibly(SETTLING.multipliedBy(3));
      settle();
      BatchTimes firsts = TimedTrainer.firstBatchesBeside(batches);
      ProcessHandle worker = job.process(pid);
      long killed = System.currentTimeMillis();
      worker.destroyForcibly();
      long[] times =
          Waiting.await("the next worker")
              .until(firsts::times, all -> all[all.length - 1] > killed);
      cluster.weft("kill", job.id()).expect(0);
      Waiting.await("the job's end").until(() -> job.processes().isEmpty());
      return (times[times.length - 1] - killed) / 1e3;
    }
  }

  private Submission submission(BatchTimes batches) {
    return TimedTrainer.job(rows.toUri(), batches.file()).with("--output", "out-" + runs);
  }

  private BatchTimes nextBatchTimes() {
    return new BatchTimes(folder.resolve("batch-times-" + ++runs));
  }

  private Child start(Release release, Way way, List<String> words) {
    return release.start(
        way, folder, folder.resolve("conf"), keepingArchivesIn(userArchives), words);
  }

  /** As on a node, and for a user, that have never run Weft. */
  private void forgetArchives() {
    settle();
    FileUtil.fullyDeleteContents(nodeArchives.toFile());
    FileUtil.fullyDeleteContents(userArchives.toFile());
  }

  /**
   * Waits for the process in which an earlier command makes its archive, and for YARN's cleaning
   * up.
   */
  private void settle() {
    Waiting.await("the last command's archive")
        .until(() -> Processes.marked(userArchives.toString()).isEmpty());
    Uninterruptibles.sleepUninterruptibly(SETTLING);
  }

  private static double secondsUntilEnd(Child client, long began) {
    return (client.endTime() - began) / 1e3;
  }

  private static Map<String, String> keepingArchivesIn(Path folder) {
    return Map.of("WEFT_CLASS_ARCHIVES", folder.toString());
  }
}
