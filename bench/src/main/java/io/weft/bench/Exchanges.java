package io.weft.bench;

import io.weft.api.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** Pushes and pulls between one worker and one server that adds, alternating with the baselines. */
final class Exchanges {
  private static final int ROUNDS = 5;
  private static final Duration WINDOW = Duration.ofSeconds(1);
  private static final Duration WARM_UP = Duration.ofSeconds(4);
  private static final int BATCHES = 1000;
  private static final int BATCH_KEYS = 10_000;
  private static final long[] NO_KEYS = {};

  private final Path folder;
  private final ResultTable results = new ResultTable();

  private interface Baseline {
    void compare(double stepsPerSecond) throws IOException;
  }

  private Exchanges(Path folder) {
    this.folder = folder;
  }

  static void run(Path folder) throws IOException {
    Exchanges all = new Exchanges(folder);
    all.dense(4);
    all.dense(64);
    long[][] batches = batches(BATCHES, BATCH_KEYS);
    all.sparse(1, batches);
    all.sparse(16, batches);
    all.measure(
        Table.dense("table", 1),
        step -> NO_KEYS,
        false,
        steps ->
            all.results.compare(
                "Small messages a second", steps, "ping-pong", RawTcp.roundTripsPerSecond(WINDOW)));
    all.results.print();
  }

  /** Each is sorted and distinct, and uniform over ten million keys. */
  static long[][] batches(int count, int keys) {
    SplittableRandom random = new SplittableRandom(1);
    return Stream.generate(
            () -> random.longs(0, 10_000_000).distinct().limit(keys).sorted().toArray())
        .limit(count)
        .toArray(long[][]::new);
  }

  private void dense(int megabytes) throws IOException {
    int bytes = megabytes << 20;
    String name = "Dense " + megabytes + " MiB, GB/s";
    measure(
        Table.dense("table", bytes / Float.BYTES),
        step -> NO_KEYS,
        true,
        steps -> {
          results.compare(name, steps * bytes * 2e-9, "TCP", RawTcp.bytesPerSecond(folder) / 1e9);
          results.compare(
              name,
              steps * bytes * 2e-9,
              "MXNet",
              Peers.mxnet(folder, bytes / Float.BYTES, WINDOW) * bytes * 2e-9);
        });
  }

  private void sparse(int width, long[][] batches) throws IOException {
    measure(
        Table.sparse("table", width),
        step -> batches[(int) (step % batches.length)],
        true,
        steps ->
            results.compare(
                "Width " + width + ", million keys/s",
                steps * BATCH_KEYS / 1e6,
                "TCP's GB/s",
                RawTcp.bytesPerSecond(folder) / 1e9));
  }

  private void measure(Table table, LongFunction<long[]> keys, boolean pulls, Baseline baseline)
      throws IOException {
    try (LoneServer server =
        new LoneServer(
            folder,
            table.withUpdate(Table.Update.SUMMED),
            1,
            Runtime.getRuntime().availableProcessors())) {
      SyntheticWorker worker = server.connect(0);
      // The table is full before the clock starts, as it was for MXNet.
      worker
          .run(new SyntheticWorker.Load(keys, pulls, step -> table.isSparse() && step < BATCHES))
          .join();
      worker.run(SyntheticWorker.Load.lasting(WARM_UP, keys, pulls)).join();
      for (int round = 0; round < ROUNDS; round++) {
        baseline.compare(
            worker.run(SyntheticWorker.Load.lasting(WINDOW, keys, pulls)).join().stepsPerSecond());
      }
    }
  }
}
