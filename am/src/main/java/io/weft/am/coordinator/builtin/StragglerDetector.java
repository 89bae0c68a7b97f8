package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds workers that hold the job up: those that are busy most of the time, yet compute less than
 * half as many rows in that time as the median worker, in two windows running.
 */
final class StragglerDetector {
  private static final Duration WINDOW = Duration.ofSeconds(4);
  private static final double SLOW = 0.5;
  private static final double RECOVERED = 0.7;

  /**
   * How long a worker counts as slow before it is tried again. The limit is needed because a worker
   * that is left with no lanes cannot show that it has recovered.
   */
  private static final Duration MEMORY = Duration.ofMinutes(5);

  /** What one process did in a window. */
  private record Counters(long incarnation, long rows, long busyMillis) {
    double rate() {
      return rows / (double) busyMillis;
    }
  }

  private record Verdict(double speed, long at) {}

  private final CoordinatorContext context;

  // These maps are keyed by incarnation, so that a new process starts with a clean record.
  private Map<Long, Message.TaskHeartbeat> windowStart = new HashMap<>();
  private Map<Long, Double> suspects = new HashMap<>();
  private final Map<Long, Verdict> slow = new HashMap<>();

  private long windowBegan;

  StragglerDetector(CoordinatorContext context) {
    this.context = context;
  }

  /** A slow worker's speed as a share of the median; 1 for any other worker. */
  double speedOf(Task worker) {
    Verdict verdict = slow.get(worker.incarnation());
    return verdict == null ? 1 : verdict.speed();
  }

  void reconcile(List<Task> workers) {
    if (!context.hasPassed(WINDOW, windowBegan)) {
      return;
    }
    Map<Long, Message.TaskHeartbeat> newest = new HashMap<>();
    workers.stream()
        .flatMap(worker -> worker.container().map(container -> container.heartbeat).stream())
        .forEach(heartbeat -> newest.put(heartbeat.incarnation(), heartbeat));
    List<Counters> window = new ArrayList<>();
    for (Message.TaskHeartbeat now : newest.values()) {
      Message.TaskHeartbeat then = windowStart.get(now.incarnation());
      if (then != null && now.rows() > then.rows()) {
        long busy = Math.max(1, now.busyMillis() - then.busyMillis());
        window.add(new Counters(now.incarnation(), now.rows() - then.rows(), busy));
      }
    }
    judge(window, context.now() - windowBegan);
    slow.values().removeIf(verdict -> context.hasPassed(MEMORY, verdict.at()));
    windowStart = newest;
    windowBegan = context.now();
  }

  private void judge(List<Counters> window, long elapsed) {
    Map<Long, Double> before = suspects;
    suspects = new HashMap<>();
    if (window.size() < 2) {
      return;
    }
    double median =
        window.stream().mapToDouble(Counters::rate).sorted().toArray()[window.size() / 2];
    for (Counters work : window) {
      double speed = work.rate() / median;
      if (speed > RECOVERED) {
        slow.remove(work.incarnation());
      } else if (speed < SLOW && work.busyMillis() > elapsed / 2) {
        suspects.put(work.incarnation(), speed);
        Double earlier = before.get(work.incarnation());
        Verdict old = slow.get(work.incarnation());
        // Lanes move again only for a large change, not for the noise in the measure.
        if (earlier != null && (old == null || Math.max(speed, earlier) < old.speed() * SLOW)) {
          slow.put(work.incarnation(), new Verdict(Math.max(speed, earlier), context.now()));
        }
      }
    }
  }
}
