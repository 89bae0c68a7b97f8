package io.weft.bench;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.it.rig.Child;
import io.weft.it.rig.Example;
import io.weft.it.rig.Job;
import io.weft.it.rig.MiniCluster;
import io.weft.it.rig.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * From {@code kill -9} of a rank to the next step, under Weft and under torchrun, in turns. Both
 * run the same script, which notes each step in a file.
 */
final class RankRestart {
  private static final int KILLS = 10;
  private static final List<String> ARGUMENTS = List.of("--steps", "1000000", "--pause", "0.1");

  /**
   * Between kills. With the other launcher's turn, it is long enough that Weft does not back off.
   */
  private static final Duration UNDISTURBED = Duration.ofSeconds(3);

  private record StepRecord(long millis, long lastRankPid) {}

  private RankRestart() {}

  static void run(Path folder) throws IOException {
    Example example = Example.in("pytorch", "pytorch");
    Path ofWeft = Files.createFile(folder.resolve("weft-steps"));
    Path ofTorchrun = Files.createFile(folder.resolve("torchrun-steps"));
    List<Object> torchrun =
        new ArrayList<>(
            List.of(
                example.python(),
                "-m",
                "torch.distributed.run",
                "--nnodes=1",
                "--nproc-per-node=2",
                "--max-restarts=99",
                "--rdzv-backend=c10d",
                "--rdzv-endpoint=127.0.0.1:29400",
                "--local-addr=127.0.0.1",
                example.script(),
                "--beats",
                ofTorchrun));
    torchrun.addAll(ARGUMENTS);
    // With its default, a shared store, torchrun's restarts often fail and take twice as long.
    Map<String, String> variables =
        Map.of(
            "TORCH_DISABLE_SHARE_RDZV_TCP_STORE",
            "1",
            "GLOO_SOCKET_IFNAME",
            "lo",
            "OMP_NUM_THREADS",
            "1");
    try (MiniCluster mini = MiniCluster.start(folder, List.of());
        Child peer = new Child(folder, variables, torchrun)) {
      Job job =
          mini.cluster()
              .start(
                  example
                      .submission(
                          "out",
                          Stream.concat(Stream.of("--beats", ofWeft), ARGUMENTS.stream()).toArray())
                      .with("--checkpoint-file snapshot.pt --max-restarts 99"));
      job.await("a checkpoint", status -> status.checkpointStep() > 0);
      Samples weft = new Samples();
      Samples baseline = new Samples();
      for (int kill = 0; kill < KILLS; kill++) {
        baseline.add(
            pause(
                ofTorchrun,
                pid ->
                    peer.handle()
                        .descendants()
                        .filter(process -> process.pid() == pid)
                        .findAny()
                        .orElseThrow()
                        .destroyForcibly()));
        weft.add(pause(ofWeft, job::kill));
      }
      System.out.printf(
          "| Launcher | Kill to next step, median | Range |%n|---|---|---|%n| Weft | %s |%n|"
              + " torchrun | %s |%n",
          weft.cells("%.2f s"), baseline.cells("%.2f s"));
    }
  }

  private static double pause(Path steps, LongConsumer kill) {
    Uninterruptibles.sleepUninterruptibly(UNDISTURBED);
    long victim =
        Waiting.await("a step")
            .until(() -> read(steps), all -> !all.isEmpty())
            .get(0)
            .lastRankPid();
    long killedAt = System.currentTimeMillis();
    kill.accept(victim);
    List<StepRecord> since =
        Waiting.await("the next step")
            .until(
                () -> read(steps).stream().takeWhile(step -> step.lastRankPid() != victim).toList(),
                all -> !all.isEmpty());
    return (since.get(since.size() - 1).millis() - killedAt) / 1e3;
  }

  /** The newest first. */
  private static List<StepRecord> read(Path steps) throws IOException {
    return Lists.reverse(Files.readAllLines(steps)).stream()
        .map(Splitter.on(' ')::splitToList)
        .map(words -> new StepRecord(Long.parseLong(words.get(0)), Long.parseLong(words.get(3))))
        .toList();
  }
}
