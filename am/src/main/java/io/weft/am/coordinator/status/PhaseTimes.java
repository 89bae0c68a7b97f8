package io.weft.am.coordinator.status;

import com.google.common.collect.Maps;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * How long the job has spent on each kind of work. A later master adds to an earlier one's times.
 */
final class PhaseTimes {
  private final Map<String, Long> millis;
  private String current;
  private long since;

  /** A job's first master has been starting it since {@code now}. */
  PhaseTimes(Map<String, Long> earlier, String first, long now) {
    millis = new LinkedHashMap<>(earlier);
    current = first;
    since = now;
  }

  void enter(String phase, long now) {
    millis.merge(current, Math.max(0, now - since), Long::sum);
    current = phase;
    since = now;
  }

  /** In the order in which the phases first began. */
  Map<String, Long> millis() {
    return new LinkedHashMap<>(millis);
  }

  Map<String, Double> seconds() {
    return new LinkedHashMap<>(Maps.transformValues(millis, time -> time / 1e3));
  }
}
