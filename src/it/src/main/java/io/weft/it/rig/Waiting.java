package io.weft.it.rig;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for conditions. The deadline only keeps a broken run from hanging; it measures nothing. */
public final class Waiting {
  public static final Duration DEADLINE = Duration.ofMinutes(3);

  private Waiting() {}

  public static ConditionFactory await(String what) {
    return Awaitility.await(what)
        .atMost(DEADLINE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(250))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }
}
