package io.weft.simulation.cluster;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.core.status.Summary;

/**
 * Something that must hold in every history. The cluster tells it what happens, and it throws an
 * {@link AssertionError} that begins with its own name if it is broken. Each has a planted defect
 * in {@code io.weft.simulation.defect}, which shows that it can fail.
 */
public interface Invariant {
  /**
   * A task {@linkplain SimulatedCluster#announce announced} something that only its kind of job
   * has.
   */
  default void onFact(Object fact) {}

  /** A coordinator is about to hear of something. */
  default void onEvent(SimulatedMaster master, Event event) {}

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
