package io.weft.am.coordinator;

import com.google.common.collect.Comparators;
import io.weft.core.Words;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The job's own deadlines: for the tasks that it cannot run without, and for any progress at all.
 */
final class Patience {
  /** Beyond a task's own deadlines, which should find the culprit first. */
  private static final Duration STANDSTILL_GRACE = Duration.ofMinutes(1);

  private final Context context;
  private final Roster roster;
  private final Restarts restarts;
  private final Blacklist blacklist;
  private final Waits waits;
  private final Duration startTimeout;
  private final Duration standstillTimeout;
  private long completeAt;
  private long movedAt;

  Patience(Context context, Roster roster, Restarts restarts, Blacklist blacklist, Waits waits) {
    this.waits = waits;
    this.blacklist = blacklist;
    this.context = context;
    this.roster = roster;
    this.restarts = restarts;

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
  @Nullable String lack(boolean started) {
    int workersNeeded = roster.workersNeeded(started);
    int workers = roster.running(Role.WORKER).size();
    int servers = roster.running(Role.SERVER).size();
    int serversNeeded = roster.of(Role.SERVER).size();
    if (workers >= workersNeeded && servers == serversNeeded) {
      return null;
    }
    String got =
        "got %s of %s".formatted(workers, Words.count(Math.max(workers, workersNeeded), "worker"));
    return serversNeeded == 0
        ? got
        : "%s and %s of %s".formatted(got, servers, Words.count(serversNeeded, "server"));
  }

  void onMoved() {
    movedAt = context.now();
  }

  void check(boolean started, String activity) {
    String lack = lack(started);
    if (lack == null) {
      completeAt = context.now();
      if (context.hasPassed(standstillTimeout, movedAt)) {
        context.fail(
            restarts.withFirstFailure(
                "The job made no progress for %s while %s, though every task is alive. Check the network between its nodes, and the file system."
                    .formatted(Words.time(standstillTimeout), activity)));
      }
      return;
    }
    movedAt = context.now();
    if (roster.workersWanted() == 0) {
      context.fail(restarts.withFirstFailure("No worker is left: each has spent --max-restarts."));
    } else if (roster.workersWanted() < roster.workersNeeded(started)) {
      context.fail(
          restarts.withFirstFailure(
              "The job needs %s to run, and only %s not spent --max-restarts."
                  .formatted(
                      Words.count(roster.workersNeeded(started), "worker"),
                      roster.workersWanted() == 1 ? "1 has" : roster.workersWanted() + " have")));
    } else if (!started
        && blacklist.isEveryNodeBroken()
        && roster.all().stream().noneMatch(Patience::isOnItsWay)) {
      context.fail(
          "No node has the working GPUs that the job needs: it %s.%s"
              .formatted(lack, blacklist.unfit().describe()));
    } else if (context.hasPassed(startTimeout, completeAt)) {
      context.fail(
          restarts.withFirstFailure(
              "The job waited %s (--start-timeout) and %s. %s"
                  .formatted(Words.time(startTimeout), lack, whyTasksAreMissing())));
    }
  }

  private String whyTasksAreMissing() {
    List<String> reasons = new ArrayList<>(waits.obstacles());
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
