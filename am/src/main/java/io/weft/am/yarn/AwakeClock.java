package io.weft.am.yarn;

import io.weft.am.coordinator.common.Clock;
import java.time.Duration;

/** Time that passes only while the master's ticks keep coming. For the coordinator's thread. */
final class AwakeClock implements Clock {
  /** Of a longer time between two ticks, the master is taken to have slept through the rest. */
  private static final Duration LONGEST_STRIDE = Duration.ofSeconds(1);

  private long nanosAtTick;
  private long lastTick = System.nanoTime();

  void onTick() {
    long now = System.nanoTime();
    nanosAtTick += strideUntil(now);
    lastTick = now;
  }

  @Override
  public long awake() {
    return (nanosAtTick + strideUntil(System.nanoTime())) / 1_000_000;
  }

  @Override
  public long wall() {
    return System.currentTimeMillis();
  }

  private long strideUntil(long now) {
    return Math.min(now - lastTick, LONGEST_STRIDE.toNanos());
  }
}
