package io.weft.bench;

import io.weft.api.Table;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.stream.LongStream;

/** What a table costs as it grows, with AdaGrad and a penalty. */
final class TableGrowth {
  private static final int BATCH_KEYS = 10_000;

  private TableGrowth() {}

  static void run(Path folder) throws IOException {
    ResultTable results = new ResultTable();
    for (int width : new int[] {1, 16}) {
      measureMemory(folder, results, width);
    }
    try (LoneServer server =
        new LoneServer(
            folder, Table.sparse("table", 1), 1, Runtime.getRuntime().availableProcessors())) {
      SyntheticWorker worker = server.connect(0);
      long nanos = 0;
      for (int millions : new int[] {10, 100}) {
        SyntheticWorker.Run run =
            worker
                .run(
                    new SyntheticWorker.Load(
                        TableGrowth::freshKeys,
                        true,
                        step -> step * BATCH_KEYS < millions * 1_000_000L))
                .join();
        nanos += run.nanos();
        results.add("Seconds to " + millions + " million keys", nanos / 1e9);
        results.add(
            "Longest step on the way to " + millions + " million, ms",
            run.longestStepNanos() / 1e6);
      }
    }
    results.print();
  }

  /**
   * The whole process, JVM included, over one doubling, so that the index is met at its emptiest
   * and fullest.
   */
  private static void measureMemory(Path folder, ResultTable results, int width)
      throws IOException {
    try (LoneServer server = new LoneServer(folder, Table.sparse("table", width), 1, 1)) {
      SyntheticWorker worker = server.connect(0);
      for (long keys = 10_000_000; keys <= 20_000_000; keys += 1_000_000) {
        long steps = keys / BATCH_KEYS;
        worker
            .run(new SyntheticWorker.Load(TableGrowth::freshKeys, true, step -> step < steps))
            .join();
        results.add(
            "Resident bytes a key at width " + width, server.residentBytes() / (double) keys);
      }
    }
  }

  private static long[] freshKeys(long step) {
    return LongStream.range(step * BATCH_KEYS, (step + 1) * BATCH_KEYS).toArray();
  }

  static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** The heap in use, with {@code kept} still in it. */
  static long liveBytes(Object kept) {
    try {
      return liveBytes();
    } finally {
      Reference.reachabilityFence(kept);
    }
  }
}
