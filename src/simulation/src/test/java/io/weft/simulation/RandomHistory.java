package io.weft.simulation;

import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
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

  final World world;

  /** The faults that found a victim. */
  final List<Fault> struck = new ArrayList<>();

  private final Random random;

  /** By the number of the coordinator's action that sets them off. */
  private final Map<Integer, Fault> ambushes = new HashMap<>();

  private int actions;

  RandomHistory(long seed) {
    random = new Random(new SplittableRandom(~seed).nextLong());
    Workload workload =
        Workload.draw(new Random(new SplittableRandom(random.nextInt(WORKLOADS)).nextLong()));
    world = new World(Plan.draw(workload, random), seed);
    world.onAction = action -> onAction();
    planFaults();
  }

  /** A job that was stopped is submitted again, perhaps in another size. */
  Summary run() {
    Summary summary = world.runToEnd();
    while (summary.state() == JobState.STOPPED) {
      world.plan.with(Options.SERVERS, 1 + random.nextInt(3));
      world.plan.with(
          Options.WORKERS, 1 + random.nextInt(Math.min(4, world.plan.workload.lanes())));
      world.submit();
      summary = world.runToEnd();
    }
    return summary;
  }

  /**
   * A history has only a few kinds of fault, so that each meets the others often. They come at any
   * time, in the wake of another, or just as the coordinator acts.
   */
  private void planFaults() {
    List<Fault> kinds = new ArrayList<>(List.of(Fault.values()));
    Collections.shuffle(kinds, random);
    kinds = kinds.subList(0, 2 + random.nextInt(7));
    long time = 3000;
    for (int left =
            1 + random.nextInt(random.nextInt(STORM_ODDS) == 0 ? MOST_IN_A_STORM : MOST_FAULTS);
        left > 0;
        left--) {
      Fault fault = kinds.get(random.nextInt(kinds.size()));
      int timing = random.nextInt(3);
      if (timing == 0) {
        ambushes.put(random.nextInt(40 + 20 * left), fault);
      } else {
        time =
            timing == 1 ? 500 + random.nextInt(15_000 + 500 * left) : time + random.nextInt(2500);
        world.scheduler.after(time, () -> strike(fault));
      }
    }
  }

  private void onAction() {
    Fault fault = ambushes.remove(actions++);
    if (fault != null) {
      world.scheduler.after(random.nextInt(random.nextBoolean() ? 5 : 300), () -> strike(fault));
    }
  }

  private void strike(Fault fault) {
    if (world.now() < HORIZON && world.application().summary() == null) {
      world.trace.add("FAULT", fault);
      if (fault.strike(world)) {
        struck.add(fault);
      }
    }
  }
}
