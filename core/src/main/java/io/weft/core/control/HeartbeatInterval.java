package io.weft.core.control;

import com.google.common.collect.Comparators;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.time.Duration;

/** How often tasks, agents and the master send heartbeats, as the timeouts require. */
public final class HeartbeatInterval {
  private static final Duration SHORTEST = Duration.ofMillis(20);
  private static final Duration LONGEST = Duration.ofSeconds(1);

  /**
   * The least value of {@link #blockedLinkLimit}: long enough for a ping and a second connection to
   * be tried.
   */
  private static final Duration SHORTEST_BLOCKED_LINK_LIMIT = Duration.ofSeconds(8);

  private HeartbeatInterval() {}

  /**
   * The shorter period of a task that others connect to. The master tells a paused task from a
   * blocked link by a gap in its heartbeats, so they must be frequent.
   */
  public static Duration periodOfDialledTask(Settings settings) {
    return period(settings).dividedBy(4);
  }

  /** For how long a link between two live tasks must be blocked before one of them is moved. */
  public static Duration blockedLinkLimit(Settings settings) {
    return Comparators.max(SHORTEST_BLOCKED_LINK_LIMIT, settings.get(Options.HEARTBEAT_TIMEOUT));
  }

  /** Often enough that many in a row must be late before a task is given up. */
  public static Duration period(Settings settings) {
    Duration share = settings.get(Options.HEARTBEAT_TIMEOUT).dividedBy(10);
    return Comparators.max(SHORTEST, Comparators.min(share, LONGEST));
  }
}
