package io.weft.am.coordinator.common;

/** The coordinator's two kinds of time, in milliseconds. */
public interface Clock {
  /**
   * For deadlines. It does not run while the master itself is frozen, or the master would wake to
   * find every task overdue.
   */
  long awake();

  /** Since 1970, for the history and for what a later master must understand. */
  long wall();
}
