package io.weft.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.it.rig.Child;
import io.weft.it.rig.Clicks;
import io.weft.it.rig.Job;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.trainer.BatchTimes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * How long training stands still after each kind of fault. The job is in sync mode, where one
 * missing task stops all the others.
 */
final class Recovery {
  private static final int REPEATS = 10;
  private static final int ROWS = 200_000;
  private static final Duration SATURATED = Duration.ofSeconds(60);

  private static final Duration UNDISTURBED = Duration.ofSeconds(5);

  private final Path folder;
  private final Path batchTimes;
  private final Job job;

  private Recovery(Path folder, Path batchTimes, Job job) {
    this.folder = folder;
    this.batchTimes = batchTimes;
    this.job = job;
  }

  static void run(Path folder) throws IOException {
    try (MiniCluster mini =
        MiniCluster.start(folder, List.of("-Dyarn.resourcemanager.am.max-attempts=100"))) {
      new Clicks().write(mini.cluster().hdfs(), new org.apache.hadoop.fs.Path("clicks"), ROWS);
      Path batchTimes = folder.resolve("batch-times");
      Job job =
          mini.cluster()
              .start(
                  TimedTrainer.job("clicks", batchTimes)
                      .with("--workers 3 --servers 2 --mode sync --epochs 100000")
                      .with("--max-restarts 99 --checkpoint-every 5s"));
      job.awaitCheckpoint();
      new Recovery(folder, batchTimes, job).measureAll();
    }
  }

  private void measureAll() {
    Map<String, Consumer<Status>> faults = new LinkedHashMap<>();
    faults.put("None, for 5 s", status -> Uninterruptibles.sleepUninterruptibly(UNDISTURBED));
    faults.put("`kill -9` of a worker", status -> signal("KILL", status.task("worker-1")));
    faults.put("`kill -9` of a server", status -> signal("KILL", status.task("server-1")));
    faults.put("`kill -9` of the master", this::killMaster);
    faults.put("`kill -STOP` of a worker", status -> signal("STOP", status.task("worker-2")));
    Map<String, Samples> pauses = new LinkedHashMap<>();
    for (int round = 0; round < REPEATS; round++) {
      faults.forEach(
          (name, fault) -> pauses.computeIfAbsent(name, key -> new Samples()).add(pause(fault)));
    }
    System.out.println("| Fault | Longest pause, median | Range |\n|---|---|---|");
    pauses.forEach(
        (name, samples) -> System.out.printf("| %s | %s |%n", name, samples.cells("%.2f s")));
    System.out.printf(
        "%nTasks given up in %s s beside 4 busy loops for each core: %s%n",
        SATURATED.toSeconds(), restartsUnderLoad());
  }

  /** From the fault until the job is whole again and has moved on, in seconds. */
  private double pause(Consumer<Status> fault) {
    Status before = job.await("a whole job", Status::isWhole);
    long from = System.currentTimeMillis();
    fault.accept(before);
    job.awaitProgress();
    long to = System.currentTimeMillis();
    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));
    return new BatchTimes(batchTimes).longestPause(from, to) / 1e3;
  }

  private void signal(String name, Status.Task task) {
    Processes.signal(name, job.process(task.pid()));
    job.awaitReplacement(task);
  }

  private void killMaster(Status before) {
    job.kill(before.masterPid());
    job.await("the next master", next -> next.attempt() > before.attempt() && next.isWhole());
  }

  private int restartsUnderLoad() {
    int before = restarts();
    List<Child> loops =
        Stream.generate(
                () -> new Child(folder, Map.of(), List.of("sh", "-c", "while :; do :; done")))
            .limit(4L * Runtime.getRuntime().availableProcessors())
            .toList();
    Uninterruptibles.sleepUninterruptibly(SATURATED);
    loops.forEach(Child::close);
    return restarts() - before;
  }

  private int restarts() {
    return job.awaitProgress().tasks().stream().mapToInt(Status.Task::restarts).sum();
  }
}
