package io.weft.bench;

import io.weft.api.Table;
import io.weft.core.settings.Settings;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Partitions;
import io.weft.ps.table.Shard;
import io.weft.ps.table.Step;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** What a table costs as it grows, with AdaGrad and a penalty. */
final class TableGrowth {
  private static final int BATCH_KEYS = 10_000;

  private TableGrowth() {}

  static void run(Path folder) throws IOException {
    ResultTable results = new ResultTable();
    // Over one doubling of the index, to include the points at which it is emptiest and fullest.
    for (int width : new int[] {1, 16}) {
      measureHeap(results, width, 10_000_000, 20_000_000);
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

  private static void measureHeap(ResultTable results, int width, long from, long to) {
    long before = liveBytes();
    Shard shard =
        new Shard(
            List.of(Table.sparse("table", width)),
            Partitions.ALL,
            new LearningSettings(
                new Settings(
                    Map.of(
                        "weft.optimizer",
                        "adagrad",
                        "weft.learning-rate",
                        "0.1",
                        "weft.l2",
                        "1e-6",
                        "weft.seed",
                        "1")),
                1),
            new TaskThreads(1));
    Parameters gradient = shard.newParameters();
    for (long step = 1; step * BATCH_KEYS <= to; step++) {
      gradient.keys().set(LongBuffer.wrap(freshKeys(step)), BATCH_KEYS);
      gradient.zero();
      shard.update(gradient, new Step(step, 1, 1));
      long keys = step * BATCH_KEYS;
      if (keys >= from && keys % 1_000_000 == 0) {
        results.add("Bytes a key at width " + width, (liveBytes(shard) - before) / (double) keys);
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
