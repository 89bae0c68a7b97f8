package io.weft.am.coordinator.tasks;

import static io.weft.core.HumanReadable.count;
import static io.weft.core.HumanReadable.time;

import com.google.common.collect.Comparators;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.control.SilenceLimit;
import io.weft.core.settings.Options;
import java.time.Duration;

/**
 * Fails a job that lacks the tasks that it needs for too long, or that makes no progress at all.
 */
public final class JobDeadlines {
  /**
   * Added to the tasks' own timeouts, so that a task that hangs is restarted before the whole job
   * is failed for making no progress.
   */
  private static final Duration STANDSTILL_GRACE = Duration.ofMinutes(1);

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final NodeHealthTracker nodes;
  private final WaitReasons waitReasons;
  private final Duration standstillTimeout;

  /** When the job last had all the tasks that it needs. */
  private long completeAt;

  private long progressAt;

  JobDeadlines(
      CoordinatorContext context,
      TaskRegistry registry,
      NodeHealthTracker nodes,
      WaitReasons waitReasons) {
    this.context = context;
    this.registry = registry;
    this.nodes = nodes;
    this.waitReasons = waitReasons;
    Duration stuck = context.get(Options.PROGRESS_TIMEOUT).multipliedBy(2);
    Duration silent = SilenceLimit.of(context.settings(), true).time();
    standstillTimeout = Comparators.max(stuck, silent).plus(STANDSTILL_GRACE);
    completeAt = context.now();
    progressAt = context.now();
  }

  public void onProgress() {
    progressAt = context.now();
  }

  /** {@code activity} says what the job is doing, for the message. */
  public void check(boolean started, String activity) {
    String shortfall = registry.shortfall(started);
    if (shortfall != null) {
      progressAt = context.now();
      checkShortfall(started, shortfall);
      return;
    }
    completeAt = context.now();
    if (context.hasPassed(standstillTimeout, progressAt)) {
      context.failAfterFaults(
          "The job made no progress for %s while %s, though every task is alive. Check the network"
              + " between its nodes, and the file system.",
          time(standstillTimeout), activity);
    }
  }

  private void checkShortfall(boolean started, String shortfall) {
    int left = registry.workersWanted();
    int needed = registry.workersNeeded(started);
    Duration timeout = context.get(Options.START_TIMEOUT);
    if (left == 0) {
      context.failAfterFaults("No worker is left: each has spent --max-restarts.");
    } else if (left < needed) {
      context.failAfterFaults(
          "The job needs %s to run, and only %s not spent --max-restarts.",
          count(needed, "worker"), left == 1 ? "1 has" : left + " have");
    } else if (!started
        && nodes.areAllGpusBroken()
        && registry.all().stream()
            .allMatch(task -> task.container().isEmpty() || task.isRunning())) {
      context.fail(
          "No node has the working GPUs that the job needs: it %s.%s",
          shortfall, nodes.describeGpuFailures());
    } else if (context.hasPassed(timeout, completeAt)) {
      context.failAfterFaults(
          "The job waited %s (--start-timeout) and %s. %s",
          time(timeout), shortfall, waitReasons.explainTimeout());
    }
  }
}
