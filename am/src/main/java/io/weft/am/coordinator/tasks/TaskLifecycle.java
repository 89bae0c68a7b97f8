package io.weft.am.coordinator.tasks;

import io.weft.core.control.TaskState;

/** Where one task stands. */
public sealed interface TaskLifecycle {
  /** It wants a container, from the given time on. */
  record Unplaced(long notBefore) implements TaskLifecycle {}

  /** It has spent its restarts. */
  record Retired() implements TaskLifecycle {}

  /** It has a container. */
  sealed interface Placed extends TaskLifecycle {
    Container container();

    /** When it came to stand so. */
    long since();

    /** The process that should be running; 0 for none. */
    default long incarnation() {
      return 0;
    }
  }

  /** Its agent has not connected yet. */
  record Launching(Container container, long since) implements Placed {}

  /** Its agent ran under an earlier master, and has not found this one yet. */
  record Rejoining(Container container, long since) implements Placed {}

  /** Its process has not reported yet. */
  record Starting(Container container, long since, long incarnation) implements Placed {}

  record Running(Container container, long since, long incarnation, TaskState state)
      implements Placed {}

  /** Its process has been given up, and lives only until its threads are dumped. */
  record Condemned(Container container, long since, long incarnation, long restartAt)
      implements Placed {}

  /** It has no process, and gets one at the given time. */
  record Resting(Container container, long since, long restartAt) implements Placed {}
}
