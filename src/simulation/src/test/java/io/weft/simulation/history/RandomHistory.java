package io.weft.simulation.history;

import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.fault.ClusterFault;
import io.weft.simulation.job.gradient.GradientJob;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;

/** One seed's job, cluster and faults. */
final class RandomHistory {
  /** Few enough that each one's undisturbed run is shared by many histories. */
  private static final int WORKLOADS = 600;

  private static final int MOST_FAULTS = 12;
  private static final int MOST_IN_A_STORM = 50;
  private static final int STORM_ODDS = 6;

  /** No fault begins after this. */
  private static final long HORIZON = 60_000;

  final SimulatedCluster cluster;

  /** The faults that found a victim. */
  final List<ClusterFault> struck = new ArrayList<>();

  private final Random random;

  /** By the number of the coordinator's action that sets them off. */
  private final Map<Integer, ClusterFault> faultsByAction = new HashMap<>();

  private int actions;

  RandomHistory(long seed) {
    random = new Random(new SplittableRandom(~seed).nextLong());
    GradientJob job =
        GradientJob.draw(new Random(new SplittableRandom(random.nextInt(WORKLOADS)).nextLong()));
    cluster = new SimulatedCluster(SimulationConfig.draw(job, random), seed);
    cluster.onAction = action -> onAction();
    planFaults();
  }

  /** A job that was stopped is submitted again, perhaps in another size. */
  Summary run() {
    Summary summary = cluster.runToEnd();
    while (summary.state() == JobState.STOPPED) {
      cluster.config.with(Options.SERVERS, 1 + random.nextInt(3));
      cluster.config.with(
          Options.WORKERS, 1 + random.nextInt(Math.min(4, cluster.config.job.lanes())));
      cluster.submit();
      summary = cluster.runToEnd();
    }
    return summary;
  }

  /**
   * A history has only a few kinds of fault, so that each meets the others often. They come at any
   * time, in the wake of another, or just as the coordinator acts.
   */
  private void planFaults() {
    List<ClusterFault> kinds = new ArrayList<>(List.of(ClusterFault.values()));
    Collections.shuffle(kinds, random);
    kinds = kinds.subList(0, 2 + random.nextInt(7));
    long time = 3000;
    for (int left =
            1 + random.nextInt(random.nextInt(STORM_ODDS) == 0 ? MOST_IN_A_STORM : MOST_FAULTS);
        left > 0;
        left--) {
      ClusterFault fault = kinds.get(random.nextInt(kinds.size()));
      int timing = random.nextInt(3);
      if (timing == 0) {
        faultsByAction.put(random.nextInt(40 + 20 * left), fault);
      } else {
        time =
            timing == 1 ? 500 + random.nextInt(15_000 + 500 * left) : time + random.nextInt(2500);
        cluster.scheduler.after(time, () -> strike(fault));
      }
    }
  }

  private void onAction() {
    ClusterFault fault = faultsByAction.remove(actions++);
    if (fault != null) {
      cluster.scheduler.after(random.nextInt(random.nextBoolean() ? 5 : 300), () -> strike(fault));
    }
  }

  private void strike(ClusterFault fault) {
    if (cluster.now() < HORIZON && cluster.application().summary() == null) {
      cluster.trace.add("FAULT", fault);
      if (fault.strike(cluster)) {
        struck.add(fault);
      }
    }
  }
}
