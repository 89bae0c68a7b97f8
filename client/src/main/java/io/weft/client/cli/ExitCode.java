package io.weft.client.cli;

import io.weft.core.status.JobState;
import java.util.Arrays;

/** How a command ended, as scripts see it. */
public enum ExitCode {
  SUCCEEDED(0),
  FAILED(1),
  REFUSED(2),
  STOPPED(3),
  CONTACT_LOST(4);

  private final int number;

  ExitCode(int number) {
    this.number = number;
  }

  public static ExitCode of(int number) {
    return Arrays.stream(values()).filter(code -> code.number == number).findAny().orElseThrow();
  }

  public static ExitCode of(JobState state) {
    return switch (state) {
      case SUCCEEDED -> SUCCEEDED;
      case FAILED -> FAILED;
      case STOPPED, KILLED -> STOPPED;
      case WAITING, RUNNING, RECOVERING -> CONTACT_LOST;
    };
  }

  public int number() {
    return number;
  }
}
