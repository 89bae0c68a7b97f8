package io.weft.simulation;

import io.weft.am.coordinator.Action;
import io.weft.core.status.Summary;
import java.util.List;

/**
 * Something that must hold in every history. It is told what happens, and throws if it does not.
 */
interface Invariant {
  static List<Invariant> all(World world) {
    return List.of(
        new OneWriterPerLane(),
        new OneGenerationAtATime(),
        new CheckpointsAreConsistentCuts(world),
        new EveryRowOncePerEpoch(world),
        new SyncModelIsRepeatable(world),
        new SurvivorsAreLeftAlone(world),
        new NeverAHang(world),
        new NoWaitingForFallbackTimers(world),
        new FailuresAreJustified(world),
        new NothingLeftBehind(world));
  }

  /** A server did not refuse a frame. */
  default void onTaken(ServerProgram server, Request request) {}

  /** A coordinator wants something done, which has not been done yet. */
  default void onAction(Master master, Action action) {}

  /** An agent's orders name another process than the one that it has. */
  default void onKillOrdered(TaskProgram process) {}

  default void onCommit(StoredCheckpoint checkpoint) {}

  default void onSecond() {}

  /** A master's last write is done, and it is about to remove its staging. */
  default void onClose(Master master) {}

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
