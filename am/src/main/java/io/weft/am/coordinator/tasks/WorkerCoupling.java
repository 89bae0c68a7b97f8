package io.weft.am.coordinator.tasks;

/** How much a job's workers depend on each other, which decides what the loss of one costs. */
public enum WorkerCoupling {
  /** The others take over a lost worker's lanes, so one worker is enough and nothing rolls back. */
  LOOSE,
  /**
   * When one worker is lost all start again together. The job needs only the minimum of {@code
   * --workers}.
   */
  COLLECTIVE,
  /** Each worker has a share of the work that no other will do, so all are needed. */
  FIXED_SHARES
}
