package io.weft.simulation.job;

import com.google.common.collect.ImmutableList;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedJob;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.fault.Fault;
import io.weft.simulation.invariant.FailuresAreJustified;
import io.weft.simulation.invariant.NeverAHang;
import io.weft.simulation.invariant.NoWaitingForFallbackTimers;
import io.weft.simulation.invariant.NothingLeftBehind;
import io.weft.simulation.invariant.SurvivorsAreLeftAlone;
import java.util.List;
import java.util.Random;

/**
 * A kind of job, of which each instance is one job. Its class holds all that the random histories
 * need: the job's type, options and tasks, its invariants, the faults that apply to it, and the
 * situations that those must lead to. A new kind is one such class, and one line in {@code
 * RandomHistory.KINDS}.
 */
public interface JobKind extends SimulatedJob {
  /** What must hold for this kind, besides what holds for all. */
  List<Invariant> ownInvariants(SimulatedCluster cluster);

  /** The faults that apply, besides each {@link ClusterFault}. The same for every job of a kind. */
  List<Fault> ownFaults();

  /**
   * What some histories must reach, besides {@link Situation#COMMON}. The same for every job of a
   * kind.
   */
  List<Situation> ownSituations();

  /** Draws the numbers of tasks and the speed of their work, before each submission. */
  void drawSize(SimulationConfig config, Random random);

  @Override
  default List<Invariant> invariants(SimulatedCluster cluster) {
    return ImmutableList.<Invariant>builder()
        .addAll(ownInvariants(cluster))
        .add(
            new SurvivorsAreLeftAlone(cluster),
            new NeverAHang(cluster),
            new NoWaitingForFallbackTimers(cluster),
            new FailuresAreJustified(cluster),
            new NothingLeftBehind(cluster))
        .build();
  }
}
