package io.weft.bench;

import io.weft.api.Table;
import io.weft.core.control.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Beyond one host: the coordinator under many simulated tasks, and a server under many connections.
 */
final class ManyTasks {
  private static final int ROUNDS = 5;
  private static final int BATCH_KEYS = 1000;
  private static final Duration WINDOW = Duration.ofSeconds(2);

  private ManyTasks() {}

  static void run(Path folder) throws IOException {
    ResultTable results = new ResultTable();
    for (int tasks : new int[] {200, 2000}) {
      coordinate(results, tasks);
    }
    long[][] batches = Exchanges.batches(1000, BATCH_KEYS);
    for (int connections : new int[] {5, 500}) {
      serve(folder, results, connections, batches);
    }
    results.print();
  }

  private static void coordinate(ResultTable results, int tasks) {
    String name = tasks + " tasks: ";
    long before = TableGrowth.liveBytes();
    SimulatedCluster cluster = new SimulatedCluster(tasks - tasks / 20, tasks / 20);
    results.add(name + "seconds from the grants to training", cluster.untilAllTrain());
    for (int round = 0; round < ROUNDS; round++) {
      results.add(name + "share of a core while training", cluster.load(WINDOW));
      cluster.crash(Role.WORKER, round);
      results.add(
          name + "seconds from a worker's death until every lane trains", cluster.untilAllTrain());
      cluster.crash(Role.SERVER, round);
      results.add(name + "the same from a server's", cluster.untilAllTrain());
    }
    results.add(name + "megabytes of heap", (TableGrowth.liveBytes(cluster) - before) / 1e6);
  }

  private static void serve(Path folder, ResultTable results, int connections, long[][] batches)
      throws IOException {
    try (LoneServer server = new LoneServer(folder, Table.sparse("table", 1), connections, 1)) {
      List<SyntheticWorker> workers =
          IntStream.range(0, connections).mapToObj(server::connect).toList();
      SplittableRandom random = new SplittableRandom(1);
      // The first round warms up.
      for (int round = 0; round <= ROUNDS; round++) {
        SyntheticWorker.Load load =
            SyntheticWorker.Load.lasting(
                WINDOW, step -> batches[random.nextInt(batches.length)], true);
        List<SyntheticWorker.Run> runs =
            workers.stream().map(worker -> worker.run(load)).toList().stream()
                .map(CompletableFuture::join)
                .toList();
        if (round > 0) {
          results.add(
              connections + " connections: million keys/s",
              runs.stream().mapToDouble(SyntheticWorker.Run::stepsPerSecond).sum()
                  * BATCH_KEYS
                  / 1e6);
          results.add(
              connections + " connections: longest step, ms",
              runs.stream().mapToLong(SyntheticWorker.Run::longestStepNanos).max().orElseThrow()
                  / 1e6);
        }
      }
    }
  }
}
