package io.weft.am.coordinator.tasks;

import java.time.Duration;

/** How fast a count has risen, over the last whole window of a few seconds. */
public final class Rate {
  private static final Duration WINDOW = Duration.ofSeconds(2);

  private long since;
  private long countThen = Long.MAX_VALUE;
  private long perSecond;

  /** A count that has fallen is a new process's, or has been rolled back. */
  void onCount(long now, long count) {
    if (count < countThen || now - since >= WINDOW.toMillis()) {
      perSecond = count < countThen ? 0 : (count - countThen) * 1000 / (now - since);
      since = now;
      countThen = count;
    }
  }

  public long perSecond() {
    return perSecond;
  }
}
