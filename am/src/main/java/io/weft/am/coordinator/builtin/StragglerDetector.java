package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Message;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Finds workers that hold the job up: those that are busy most of the time, yet compute less than
 * half as many rows in that time as the median worker, in two windows running.
 */
final class StragglerDetector {
  private static final Duration WINDOW = Duration.ofSeconds(4);
  private static final double SLOW = 0.5;
  private static final double RECOVERED = 0.7;

  /** A worker left with no lanes cannot show that it has recovered, so it is tried again. */
  private static final Duration MEMORY = Duration.ofMinutes(5);

  private record Verdict(double speed, long at) {}

  private final CoordinatorContext context;

  // All by incarnation, so that a new process starts with a clean record.
  private Map<Long, Message.TaskHeartbeat> windowStart = new HashMap<>();
  private Map<Long, Double> suspects = new HashMap<>();
  private final Map<Long, Verdict> slow = new HashMap<>();
  private long windowBegan;

  StragglerDetector(CoordinatorContext context) {
    this.context = context;
  }

  /** 1 for any worker that is not slow. */
  double speedOf(Task worker) {
    Verdict verdict = slow.get(worker.incarnation());
    return verdict == null ? 1 : verdict.speed();
  }

  void reconcile(List<Task> workers) {
    if (!context.hasPassed(WINDOW, windowBegan)) {
      return;
    }
    long elapsed = context.now() - windowBegan;
    Map<Long, Message.TaskHeartbeat> pulses = new HashMap<>();
    Map<Long, Double> rates = new HashMap<>();
    Map<Long, Long> busy = new HashMap<>();
    for (Task worker : workers) {
      worker
          .container()
          .map(container -> container.heartbeat)
          .ifPresent(heartbeat -> pulses.put(heartbeat.incarnation(), heartbeat));
    }
    pulses.forEach(
        (id, now) -> {
          Message.TaskHeartbeat then = windowStart.get(id);
          if (then != null && now.rows() > then.rows()) {
            long millis = Math.max(1, now.busyMillis() - then.busyMillis());
            busy.put(id, millis);
            rates.put(id, (now.rows() - then.rows()) / (double) millis);
          }
        });
    judge(rates, busy, elapsed);
    slow.values().removeIf(verdict -> context.hasPassed(MEMORY, verdict.at()));
    windowStart = pulses;
    windowBegan = context.now();
  }

  private void judge(Map<Long, Double> rates, Map<Long, Long> busy, long elapsed) {
    Map<Long, Double> before = suspects;
    suspects = new HashMap<>();
    if (rates.size() < 2) {
      return;
    }
    double median = rates.values().stream().sorted().toList().get(rates.size() / 2);
    rates.forEach(
        (id, rate) -> {
          double speed = rate / median;
          if (speed > RECOVERED) {
            slow.remove(id);
          } else if (speed < SLOW && Objects.requireNonNull(busy.get(id)) > elapsed / 2) {
            suspects.put(id, speed);
            Double earlier = before.get(id);
            Verdict old = slow.get(id);
            // Lanes move again only for a large change, not for the noise in the measure.
            if (earlier != null && (old == null || Math.max(speed, earlier) < old.speed() * SLOW)) {
              slow.put(id, new Verdict(Math.max(speed, earlier), context.now()));
            }
          }
        });
  }
}
