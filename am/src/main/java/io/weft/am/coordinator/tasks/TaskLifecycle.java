package io.weft.am.coordinator.tasks;

import io.weft.core.control.TaskState;

/**
 * Where one task stands.
 *
 * <pre>
 * Unplaced   -> Launching   YARN grants a container
 * Unplaced   -> Rejoining   an earlier master's container turns out to run the task
 * Launching  -> Starting    its agent connects
 * Rejoining  -> Starting    its agent finds this master; the process that runs there is adopted
 * Starting   -> Running     the process reports its state
 * Starting, Running -> Dumping     the process is silent or stuck
 * Starting, Running -> BackingOff  the process has exited
 * Dumping    -> BackingOff  its threads have come, or are overdue
 * BackingOff -> Starting    the pause is over
 * any Placed -> Unplaced    the container is lost, or its node is to be avoided
 * any Placed -> Retired     the task has spent its restarts
 * any Placed -> Failed      its failure ends the job
 * </pre>
 */
public sealed interface TaskLifecycle {
  /** It has no container. */
  sealed interface Vacant extends TaskLifecycle {}

  /** It wants a container, from the given time on. */
  record Unplaced(long notBefore) implements Vacant {}

  /** It has spent its restarts, and never runs again. */
  record Retired() implements Vacant {}

  /** It has a container. */
  sealed interface Placed extends TaskLifecycle {
    Container container();

    /** When it entered this state. */
    long since();

    /** The process that should be running; as in an agent's orders, 0 for none. */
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

  /** Its process has reported {@code state}. */
  record Running(Container container, long since, long incarnation, TaskState state)
      implements Placed {}

  /**
   * Its process has been given up, and lives only until its threads are dumped.
   *
   * @param next says when the task may run again, if ever
   */
  record Dumping(Container container, long since, long incarnation, Vacant next)
      implements Placed {}

  /** It has no process, and gets one at the given time. */
  record BackingOff(Container container, long since, long restartAt) implements Placed {}

  /** Its failure is ending the job. The container is kept only so that its log can be fetched. */
  record Failed(Container container, long since) implements Placed {}
}
