package io.weft.simulation;

import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A job and the cluster that it runs on, before any fault. The defaults are a quiet cluster. */
final class Plan {
  final Workload workload;
  private final Map<String, String> options = new TreeMap<>();

  int nodes = 8;

  /** Between two looks at the clock, in every process. */
  long tick = 100;

  /** The longest delay of a frame. */
  long jitter = 3;

  long batchTime = 100;

  /** For each piece of a file that a task reads or writes. */
  long chunkTime;

  long blockTime = 50;
  int blocksPerLane = 1;

  /** The longest time that an operation on the file system takes. */
  long diskTime = 20;

  /** How long YARN waits for a silent node or master. */
  long expiry = 60_000;

  /** The longest time from the order to kill a process to its end. */
  long killTime = 10;

  int grantsDelayedPercent;

  /** How long the job may take after its last fault. */
  long allowance = 150_000;

  /** Whether YARN tells a new master of its containers only after it has registered. */
  boolean keepsLate;

  /** Whether control messages go through JSON, which is slow. */
  boolean encodesMessages;

  Plan(Workload workload) {
    this.workload = workload;
    with(Options.MODEL, CountingTrainer.class.getName());
    with(Options.MODE, workload.mode());
    with(Options.QUORUM, workload.quorum());
    with(Options.OPTIMIZER, workload.optimizer());
    with(Options.EPOCHS, workload.epochs());
    with(Options.BATCH_SIZE, workload.batchSize());
    with(Options.LANES, workload.lanes());
  }

  /** Three workers and two servers, which train for about a minute and checkpoint every 5 s. */
  static Plan of(String mode) {
    Plan plan = new Plan(Workload.even(mode, 1, 6, 10, 24));
    plan.allowance = 250_000;
    return plan.with(Options.WORKERS, 3)
        .with(Options.SERVERS, 2)
        .with(Options.CHECKPOINT_EVERY, "5s");
  }

  static Plan draw(Workload workload, Random random) {
    Plan plan = new Plan(workload);
    // The larger of two draws, because a lone worker's lanes have nowhere to move.
    int most = 1 + random.ints(2, 0, Math.min(4, workload.lanes())).max().orElseThrow();
    plan.with(
        Options.WORKERS, (random.nextBoolean() ? most : 1 + random.nextInt(most)) + ":" + most);
    plan.with(Options.SERVERS, 1 + random.nextInt(3));
    plan.with(Options.CHECKPOINT_EVERY, (300 + random.nextInt(5000)) + "ms");
    plan.with(Options.CHECKPOINTS_KEPT, 1 + random.nextInt(4));
    plan.with(Options.HEARTBEAT_TIMEOUT, (4 + random.nextInt(5)) + "s");
    plan.with(Options.ROLLBACK_TIMEOUT, (4 + random.nextInt(12)) + "s");
    plan.with(Options.MAX_RESTARTS, random.nextInt(8) == 0 ? random.nextInt(4) : 100);
    plan.nodes = 2 + random.nextInt(6);
    plan.tick = 200 + random.nextInt(200);
    plan.jitter = List.of(3, 30, 300).get(random.nextInt(3));
    plan.diskTime = List.of(10, 100, 600).get(random.nextInt(3));
    plan.expiry = 5000 + random.nextInt(10_000);
    plan.killTime = List.of(10, 2000, 12_000).get(random.nextInt(3));
    plan.grantsDelayedPercent = random.nextInt(70);
    plan.encodesMessages = random.nextInt(40) == 0;
    long batches = workload.schedule(plan.settings()).end() * workload.lanes();
    plan.batchTime = Math.min(400, (4000 + random.nextInt(8000)) * most / batches);
    return plan;
  }

  Plan with(Option<?> option, Object value) {
    options.put(option.key(), value.toString());
    return this;
  }

  Settings settings() {
    return new Settings(options);
  }

  @Override
  public String toString() {
    return "%s %s on %s nodes; batch %s, jitter %s, disk %s, expiry %s, kill %s"
        .formatted(workload, options, nodes, batchTime, jitter, diskTime, expiry, killTime);
  }
}
