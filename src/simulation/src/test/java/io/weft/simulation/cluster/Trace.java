package io.weft.simulation.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What happened in one history. Lines are put into words only if someone reads them. */
public final class Trace {
  private record Line(long time, String who, Object what) {}

  private final Scheduler scheduler;
  private final List<Line> lines = new ArrayList<>();

  Trace(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** {@code what} must not change afterwards, and must print without an identity hash. */
  public void add(String who, Object what) {
    lines.add(new Line(scheduler.now(), who, what));
  }

  public List<String> lines() {
    return lines.stream()
        .map(
            line ->
                String.format(
                    Locale.ROOT, "%8.3f %-14s %s", line.time() / 1e3, line.who(), line.what()))
        .toList();
  }
}
