package io.weft.core.control;

import com.google.common.collect.Comparators;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.time.Duration;

/** How often a process shows that it is alive. */
public final class Pulses {
  private static final Duration SHORTEST = Duration.ofMillis(20);
  private static final Duration LONGEST = Duration.ofSeconds(1);

  private Pulses() {}

  /** Often enough that many in a row must be late before a task is given up. */
  public static Duration period(Settings settings) {
    Duration share = settings.get(Options.HEARTBEAT_TIMEOUT).dividedBy(10);
    return Comparators.max(SHORTEST, Comparators.min(share, LONGEST));
  }
}
