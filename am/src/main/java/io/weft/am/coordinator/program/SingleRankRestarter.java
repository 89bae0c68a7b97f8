package io.weft.am.coordinator.program;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.ProgramExit;
import io.weft.core.framework.Framework;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Starts a failed rank again alone, while the rest of its group runs on, where that can work:
 * always in a plain program, and at most once for each group in a framework that lets a worker
 * rejoin.
 */
final class SingleRankRestarter {
  private final CoordinatorContext context;
  private final Framework framework;
  private final RankGroup group;
  private final ProgramCheckpoints checkpoints;
  private final RankFailures failures;

  /** The ranks that are being started again, each with when it failed. */
  private final Map<RankAssignment, Long> restarting = new HashMap<>();

  private boolean mayRejoin;

  SingleRankRestarter(
      CoordinatorContext context,
      RankGroup group,
      ProgramCheckpoints checkpoints,
      RankFailures failures) {
    this.context = context;
    this.group = group;
    this.checkpoints = checkpoints;
    this.failures = failures;

    framework = context.get(Options.FRAMEWORK);
    mayRejoin = framework.rejoinDelay().isPresent() && context.settings().isExplicitlyAsync();
  }

  /** Moves every such restart on, and returns the troubled ranks that take the whole group down. */
  List<RankAssignment> reconcile() {
    List<RankAssignment> troubled = new ArrayList<>();
    for (int i = 0; i < group.ranks().size(); i++) {
      RankAssignment rank = group.ranks().get(i);
      if (!rank.isLost() && rank.failure().isEmpty() && !failures.checkDamage(rank)) {
        continue;
      }
      context.recoveries().onProgramDown();
      // A task that has left its container meanwhile may never come back, or not on that host.
      boolean isRejoining = restarting.containsKey(rank) && rank.task().container().isPresent();
      if (isRejoining || !framework.isCollective() || canRejoin(rank)) {
        mayRejoin = false;
        group.ranks().set(i, maybeRestart(rank));
      } else {
        troubled.add(rank);
      }
    }
    if (restarting.isEmpty() && troubled.isEmpty()) {
      context.recoveries().onProgramUp();
    }
    return troubled;
  }

  private boolean canRejoin(RankAssignment rank) {
    return mayRejoin
        && rank.isWorker()
        && !rank.hasEnded(ProgramExit.Kind.PEER_LOST)
        && !rank.hasEnded(ProgramExit.Kind.UNANSWERED)
        && !rank.hasEnded(ProgramExit.Kind.PORT_TAKEN)
        // The group knows a worker by its host, and a new container may be on another.
        && !rank.isLost();
  }

  private RankAssignment maybeRestart(RankAssignment old) {
    long failedAt = restarting.computeIfAbsent(old, unused -> context.now());
    // What the rank had finished is committed first, so that it starts again from there.
    if (!checkpoints.isSettled() && !old.finishedSteps().isEmpty()) {
      return old;
    }
    if (old.failure().isPresent()) {
      failures.saveThreads(old);
      failures.charge(old);
    }
    Task task = old.task();
    if (!task.isRunning()
        || context.failure() != null
        || !context.hasPassed(framework.rejoinDelay().orElse(Duration.ZERO), failedAt)) {
      return old;
    }
    restarting.remove(old);
    RankAssignment.Run next = checkpoints.newRun(task, old.rank(), old.restarts() + 1);
    long step = next.spec().step();
    String from = next.from() == null ? "the beginning" : context.spellStep(step);
    String message = "%s starts again from %s.".formatted(task.name, from);
    context.events().add(JobEvent.Type.RESTORE, task.name, step, message);
    return next;
  }
}
