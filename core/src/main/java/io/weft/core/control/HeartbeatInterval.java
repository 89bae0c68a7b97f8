package io.weft.core.control;

import com.google.common.collect.Comparators;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.time.Duration;

/** How often tasks, agents and the master send heartbeats, as the timeouts require. */
public final class HeartbeatInterval {
  private static final Duration SHORTEST = Duration.ofMillis(20);
  private static final Duration LONGEST = Duration.ofSeconds(1);

  /** Long enough for a ping and a second connection to be tried. */
  private static final Duration SHORTEST_BLOCK = Duration.ofSeconds(8);

  private HeartbeatInterval() {}

  /** For a task that others dial. The master takes a short gap in these for a pause. */
  public static Duration periodOfListener(Settings settings) {
    return period(settings).dividedBy(4);
  }

  /** For how long a live task must be unreachable before one is moved. */
  public static Duration blockedLinkLimit(Settings settings) {
    return Comparators.max(SHORTEST_BLOCK, settings.get(Options.HEARTBEAT_TIMEOUT));
  }

  /** Often enough that many in a row must be late before a task is given up. */
  public static Duration period(Settings settings) {
    Duration share = settings.get(Options.HEARTBEAT_TIMEOUT).dividedBy(10);
    return Comparators.max(SHORTEST, Comparators.min(share, LONGEST));
  }
}
