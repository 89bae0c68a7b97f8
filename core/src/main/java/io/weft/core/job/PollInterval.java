package io.weft.core.job;

import com.google.common.collect.Comparators;
import java.time.Duration;

/**
 * How often to ask a shared server: soon after a change, and less often the longer nothing happens.
 */
public record PollInterval(Duration shortest, Duration longest) {
  /** A tenth of the time so far, which adds at most that share to any wait. */
  public Duration after(Duration waited) {
    return Comparators.min(longest, Comparators.max(shortest, waited.dividedBy(10)));
  }
}
