package io.weft.am.coordinator.tasks;

import com.google.common.collect.Comparators;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.HumanReadable;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The job's own deadlines: for the tasks that it cannot run without, and for any progress at all.
 */
public final class JobDeadlines {
  /** Beyond a task's own deadlines, which should find the culprit first. */
  private static final Duration STANDSTILL_GRACE = Duration.ofMinutes(1);

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final RestartPolicy restartPolicy;
  private final Blacklist blacklist;
  private final WaitReasons waitReasons;
  private final Duration startTimeout;
  private final Duration standstillTimeout;
  private long completeAt;
  private long movedAt;

  public JobDeadlines(
      CoordinatorContext context,
      TaskRegistry registry,
      RestartPolicy restartPolicy,
      Blacklist blacklist,
      WaitReasons waitReasons) {
    this.waitReasons = waitReasons;
    this.blacklist = blacklist;
    this.context = context;
    this.registry = registry;
    this.restartPolicy = restartPolicy;

    startTimeout = context.settings().get(Options.START_TIMEOUT);
    standstillTimeout =
        Comparators.max(
                context.settings().get(Options.PROGRESS_TIMEOUT).multipliedBy(2),
                context.silenceLimit(Role.SERVER).time())
            .plus(STANDSTILL_GRACE);
    completeAt = context.now();
    movedAt = context.now();
  }

  /** What the job lacks, such as "got 3 of 8 workers and 1 of 1 server"; null if nothing. */
  public @Nullable String lack(boolean started) {
    int workersNeeded = registry.workersNeeded(started);
    int workers = registry.running(Role.WORKER).size();
    int servers = registry.running(Role.SERVER).size();
    int serversNeeded = registry.of(Role.SERVER).size();
    if (workers >= workersNeeded && servers == serversNeeded) {
      return null;
    }
    String got =
        "got %s of %s"
            .formatted(workers, HumanReadable.count(Math.max(workers, workersNeeded), "worker"));
    return serversNeeded == 0
        ? got
        : "%s and %s of %s".formatted(got, servers, HumanReadable.count(serversNeeded, "server"));
  }

  public void onMoved() {
    movedAt = context.now();
  }

  public void check(boolean started, String activity) {
    String lack = lack(started);
    if (lack == null) {
      completeAt = context.now();
      if (context.hasPassed(standstillTimeout, movedAt)) {
        context.fail(
            restartPolicy.withFirstFailure(
                "The job made no progress for %s while %s, though every task is alive. Check the network between its nodes, and the file system."
                    .formatted(HumanReadable.time(standstillTimeout), activity)));
      }
      return;
    }
    movedAt = context.now();
    if (registry.workersWanted() == 0) {
      context.fail(
          restartPolicy.withFirstFailure("No worker is left: each has spent --max-restarts."));
    } else if (registry.workersWanted() < registry.workersNeeded(started)) {
      context.fail(
          restartPolicy.withFirstFailure(
              "The job needs %s to run, and only %s not spent --max-restarts."
                  .formatted(
                      HumanReadable.count(registry.workersNeeded(started), "worker"),
                      registry.workersWanted() == 1
                          ? "1 has"
                          : registry.workersWanted() + " have")));
    } else if (!started
        && blacklist.isEveryNodeBroken()
        && registry.all().stream().noneMatch(JobDeadlines::isOnItsWay)) {
      context.fail(
          "No node has the working GPUs that the job needs: it %s.%s"
              .formatted(lack, blacklist.unfit().describe()));
    } else if (context.hasPassed(startTimeout, completeAt)) {
      context.fail(
          restartPolicy.withFirstFailure(
              "The job waited %s (--start-timeout) and %s. %s"
                  .formatted(HumanReadable.time(startTimeout), lack, whyTasksAreMissing())));
    }
  }

  private String whyTasksAreMissing() {
    List<String> reasons = new ArrayList<>(waitReasons.obstacles());
    String unfit = blacklist.unfit().describe();
    if (!unfit.isEmpty()) {
      reasons.add("These nodes could not give it their GPUs:" + unfit);
    }
    return reasons.isEmpty()
        ? "Ask for less, allow fewer with --workers MIN:MAX, or use a queue with room."
        : String.join(" ", reasons);
  }

  private static boolean isOnItsWay(Task task) {
    return task.container().isPresent() && !task.isRunning();
  }
}
