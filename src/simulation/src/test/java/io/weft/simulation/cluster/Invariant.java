package io.weft.simulation.cluster;

import io.weft.am.coordinator.common.Action;
import io.weft.core.status.Summary;
import io.weft.simulation.invariant.FailuresAreJustified;
import io.weft.simulation.invariant.NeverAHang;
import io.weft.simulation.invariant.NoWaitingForFallbackTimers;
import io.weft.simulation.invariant.NothingLeftBehind;
import io.weft.simulation.invariant.SurvivorsAreLeftAlone;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.gradient.CheckpointsAreConsistentCuts;
import io.weft.simulation.job.gradient.EveryRowOncePerEpoch;
import io.weft.simulation.job.gradient.OneGenerationAtATime;
import io.weft.simulation.job.gradient.OneWriterPerLane;
import io.weft.simulation.job.gradient.ServerRequest;
import io.weft.simulation.job.gradient.SyncModelIsRepeatable;
import java.util.List;

/**
 * Something that must hold in every history. It is told what happens, and throws if it does not.
 */
public interface Invariant {
  static List<Invariant> all(SimulatedCluster cluster) {
    return List.of(
        new OneWriterPerLane(),
        new OneGenerationAtATime(),
        new CheckpointsAreConsistentCuts(cluster),
        new EveryRowOncePerEpoch(cluster),
        new SyncModelIsRepeatable(cluster),
        new SurvivorsAreLeftAlone(cluster),
        new NeverAHang(cluster),
        new NoWaitingForFallbackTimers(cluster),
        new FailuresAreJustified(cluster),
        new NothingLeftBehind(cluster));
  }

  /** A server did not refuse a frame. */
  default void onTaken(SimulatedServer server, ServerRequest request) {}

  /** A coordinator wants something done, which has not been done yet. */
  default void onAction(SimulatedMaster master, Action action) {}

  /** An agent's orders name another process than the one that it has. */
  default void onKillOrdered(SimulatedTask process) {}

  default void onCommit(StoredCheckpoint checkpoint) {}

  default void onSecond() {}

  /** A master's last write is done, and it is about to remove its staging. */
  default void onClose(SimulatedMaster master) {}

  /** YARN has recorded the application's end. */
  default void onEnd(Summary summary) {}

  /** YARN has had the time to kill what was left. */
  default void onClearedUp() {}

  default void require(boolean holds, String otherwise, Object... details) {
    if (!holds) {
      throw new AssertionError(getClass().getSimpleName() + ": " + otherwise.formatted(details));
    }
  }
}
