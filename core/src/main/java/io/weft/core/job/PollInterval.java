package io.weft.core.job;

import com.google.common.collect.Comparators;
import java.time.Duration;

/**
 * How often to ask a shared server: soon after a change, and less often the longer nothing happens.
 */
public record PollInterval(Duration shortest, Duration longest) {
  /**
   * The pause before the next poll: a tenth of the time waited so far, within the two limits.
   * Polling thus lengthens a long wait by at most a tenth.
   */
  public Duration after(Duration waited) {
    return Comparators.min(longest, Comparators.max(shortest, waited.dividedBy(10)));
  }
}
