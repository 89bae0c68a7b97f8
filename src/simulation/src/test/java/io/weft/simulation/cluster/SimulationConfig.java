package io.weft.simulation.cluster;

import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A job and the cluster that it runs on, before any fault. The defaults are a quiet cluster. */
public final class SimulationConfig {
  public final SimulatedJob job;
  private final Map<String, String> options = new TreeMap<>();

  public int nodes = 8;

  /** Between two looks at the clock, in every process. */
  public long tick = 100;

  /** The longest delay of a frame. */
  long jitter = 3;

  public long batchTime = 100;

  /** For each piece of a file that a task reads or writes. */
  public long chunkTime;

  public long blockTime = 50;
  public int blocksPerLane = 1;

  /** The longest time that an operation on the file system takes. */
  public long diskTime = 20;

  /** How long YARN waits for a silent node or master. */
  public long expiry = 60_000;

  /** The longest time from the order to kill a process to its end. */
  public long killTime = 10;

  int grantsDelayedPercent;

  /** How long the job may take after its last fault. */
  public long allowance = 150_000;

  /** Whether YARN tells a new master of its containers only after it has registered. */
  public boolean keepsLate;

  /** Whether control messages go through JSON, which is slow. */
  boolean encodesMessages;

  public SimulationConfig(SimulatedJob job) {
    this.job = job;
    job.configure(this);
  }

  /** Draws the timeouts and the cluster's habits. The job's size is left to its kind. */
  public static SimulationConfig draw(SimulatedJob job, Random random) {
    SimulationConfig config = new SimulationConfig(job);
    config.with(Options.HEARTBEAT_TIMEOUT, (4 + random.nextInt(5)) + "s");
    config.with(Options.ROLLBACK_TIMEOUT, (4 + random.nextInt(12)) + "s");
    config.with(Options.MAX_RESTARTS, random.nextInt(11) == 0 ? random.nextInt(4) : 100);
    config.with(Options.CHECKPOINT_EVERY, (300 + random.nextInt(5000)) + "ms");
    config.with(Options.CHECKPOINTS_KEPT, 1 + random.nextInt(4));
    config.nodes = 2 + random.nextInt(6);
    config.tick = 200 + random.nextInt(200);
    config.jitter = List.of(3, 30, 300).get(random.nextInt(3));
    config.diskTime = List.of(10, 100, 600).get(random.nextInt(3));
    config.expiry = 5000 + random.nextInt(10_000);
    config.killTime = List.of(10, 2000, 12_000).get(random.nextInt(3));
    config.grantsDelayedPercent = random.nextInt(70);
    config.encodesMessages = random.nextInt(40) == 0;
    return config;
  }

  public SimulationConfig with(Option<?> option, Object value) {
    options.put(option.key(), value.toString());
    return this;
  }

  public void withAll(Settings settings) {
    options.putAll(settings.values());
  }

  public Settings settings() {
    return new Settings(options);
  }

  @Override
  public String toString() {
    return "%s %s on %s nodes; batch %s, jitter %s, disk %s, expiry %s, kill %s"
        .formatted(job, options, nodes, batchTime, jitter, diskTime, expiry, killTime);
  }
}
