package io.weft.core.status;

/** Where a job stands. */
public enum JobState {
  WAITING,
  RUNNING,
  RECOVERING,
  SUCCEEDED,
  FAILED,
  STOPPED,
  KILLED;

  public boolean hasEnded() {
    return this != WAITING && this != RUNNING && this != RECOVERING;
  }
}
