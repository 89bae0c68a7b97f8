package io.weft.simulation.history;

import com.google.common.collect.ImmutableList;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.fault.ClusterFault;
import io.weft.simulation.fault.Fault;
import io.weft.simulation.fault.Victims;
import io.weft.simulation.job.JobKind;
import io.weft.simulation.job.aggregated.BoostingJob;
import io.weft.simulation.job.aggregated.PassesJob;
import io.weft.simulation.job.gradient.GradientJob;
import io.weft.simulation.job.predict.PredictionJob;
import io.weft.simulation.job.program.ProgramJob;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;

/** One seed's job, cluster and faults. */
public final class RandomHistory {
  /** Draws a job of each kind. The seeds go round this list. */
  public static final List<Function<Random, JobKind>> KINDS =
      List.of(
          GradientJob::draw,
          PassesJob::draw,
          BoostingJob::draw,
          PredictionJob::draw,
          ProgramJob::draw);

  /** Of each kind. Few enough that each one's undisturbed run is shared by many histories. */
  private static final int JOBS = 600;

  private static final int MOST_FAULTS = 12;
  private static final int MOST_IN_A_STORM = 50;
  private static final int STORM_ODDS = 6;

  /** A fault that finds no victim is tried again each second, so often. */
  private static final int TRIES = 6;

  /** No fault begins after this. */
  private static final long HORIZON = 60_000;

  final JobKind job;
  final SimulatedCluster cluster;

  /** The faults that found a victim. */
  final List<Fault> struck = new ArrayList<>();

  private final Random random;

  /** By the number of the coordinator's action that sets them off. */
  private final Map<Integer, Fault> faultsByAction = new HashMap<>();

  private int actions;

  RandomHistory(long seed) {
    random = new Random(new SplittableRandom(~seed).nextLong());
    job =
        KINDS
            .get(Math.floorMod(seed, KINDS.size()))
            .apply(new Random(new SplittableRandom(random.nextInt(JOBS)).nextLong()));
    SimulationConfig config = SimulationConfig.draw(job, random);
    job.drawSize(config, random);
    cluster = new SimulatedCluster(config, seed);
    cluster.onAction = action -> onAction();
    planFaults();
  }

  /** A job that was stopped is submitted again, perhaps in another size. */
  void run(Consumer<Summary> onEnd) {
    Summary summary = cluster.runToEnd();
    while (summary.state() == JobState.STOPPED) {
      onEnd.accept(summary);
      job.drawSize(cluster.config, random);
      cluster.submit();
      summary = cluster.runToEnd();
    }
    onEnd.accept(summary);
  }

  /** All that may strike this kind of job. */
  List<Fault> faults() {
    return ImmutableList.<Fault>builder()
        .add(ClusterFault.values())
        .addAll(job.ownFaults())
        .build();
  }

  /**
   * A history has only a few kinds of fault, so that each meets the others often. They come at any
   * time, in the wake of another, or just as the coordinator acts.
   */
  private void planFaults() {
    List<Fault> kinds = new ArrayList<>(faults());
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
        faultsByAction.put(random.nextInt(40 + 20 * left), fault);
      } else {
        time =
            timing == 1 ? 500 + random.nextInt(15_000 + 500 * left) : time + random.nextInt(2500);
        cluster.scheduler.after(time, () -> strike(fault, TRIES));
      }
    }
  }

  private void onAction() {
    Fault fault = faultsByAction.remove(actions++);
    if (fault != null) {
      cluster.scheduler.after(
          random.nextInt(random.nextBoolean() ? 5 : 300), () -> strike(fault, TRIES));
    }
  }

  private void strike(Fault fault, int tries) {
    if (cluster.now() < HORIZON && cluster.application().summary() == null) {
      cluster.trace.add("FAULT", fault);
      if (fault.strike(new Victims(cluster))) {
        struck.add(fault);
      } else if (tries > 1) {
        cluster.scheduler.after(1000, () -> strike(fault, tries - 1));
      }
    }
  }
}
