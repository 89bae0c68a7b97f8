package io.weft.am.yarn;

import io.weft.am.coordinator.common.Clock;
import java.time.Duration;

/**
 * The coordinator's clock, on which time passes only while the master runs. If the master is frozen
 * or its machine is suspended, the tasks' silence in that time must not count against them. So a
 * gap between two ticks counts as one second at most. It is called on the coordinator's thread.
 */
final class AwakeClock implements Clock {

  private static final Duration LONGEST_GAP = Duration.ofSeconds(1);

  private long nanosAtTick;
  private long lastTick = System.nanoTime();

  void onTick() {
    long now = System.nanoTime();
    nanosAtTick += gapUntil(now);
    lastTick = now;
  }

  @Override
  public long awake() {
    return (nanosAtTick + gapUntil(System.nanoTime())) / 1_000_000;
  }

  @Override
  public long wall() {
    return System.currentTimeMillis();
  }

  private long gapUntil(long now) {
    return Math.min(now - lastTick, LONGEST_GAP.toNanos());
  }
}
