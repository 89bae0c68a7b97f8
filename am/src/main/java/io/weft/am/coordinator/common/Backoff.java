package io.weft.am.coordinator.common;

import java.time.Duration;

/** The one rule for pausing between tries that fail one after another. */
public final class Backoff {
  private Backoff() {}

  /**
   * No pause before the first failure, then {@code first}, which doubles with each further failure,
   * until it has doubled ten times.
   */
  public static Duration after(int failures, Duration first) {
    return failures <= 0 ? Duration.ZERO : first.multipliedBy(1L << Math.min(failures - 1, 10));
  }
}
