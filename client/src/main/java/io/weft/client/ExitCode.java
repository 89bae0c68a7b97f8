package io.weft.client;

import io.weft.core.status.JobState;

/** How a command ended, as scripts see it. */
enum ExitCode {
  SUCCEEDED(0),
  FAILED(1),
  REFUSED(2),
  STOPPED(3),
  CONTACT_LOST(4);

  private final int number;

  ExitCode(int number) {
    this.number = number;
  }

  static ExitCode of(JobState state) {
    return switch (state) {
      case SUCCEEDED -> SUCCEEDED;
      case FAILED -> FAILED;
      case STOPPED, KILLED -> STOPPED;
      case WAITING, RUNNING, RECOVERING -> CONTACT_LOST;
    };
  }

  int number() {
    return number;
  }
}
