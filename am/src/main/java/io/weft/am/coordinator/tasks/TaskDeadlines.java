package io.weft.am.coordinator.tasks;

import static io.weft.core.HumanReadable.time;

import com.google.common.collect.Comparators;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.TaskLifecycle.Placed;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.control.SilenceLimit;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.List;

/**
 * Holds each task to its deadlines. An agent must connect and keep sending heartbeats, or its
 * container is given up. A process must start, send heartbeats and make progress, or it is given up
 * and its container kept.
 */
record TaskDeadlines(
    CoordinatorContext context,
    TaskRegistry registry,
    RestartPolicy restartPolicy,
    NodeHealthTracker nodes,
    WaitReasons waitReasons) {
  void check() {
    for (Role role : List.of(Role.WORKER, Role.SERVER)) {
      SilenceLimit limit = SilenceLimit.of(context.settings(), registry.lossRollsBack(role));
      for (Task task : registry.of(role)) {
        if (task.lifecycle instanceof Placed placed) {
          checkAgent(task, placed, limit);
        }
        restartPolicy.endPause(task);
        if (task.lifecycle instanceof Placed placed) {
          checkProcess(task, placed, limit);
        }
      }
    }
  }

  private void checkAgent(Task task, Placed placed, SilenceLimit limit) {
    if (placed instanceof TaskLifecycle.Launching) {
      // Half, so that a replacement can still come before the job gives up waiting for its tasks.
      Duration time = context.get(Options.START_TIMEOUT).dividedBy(2);
      if (context.hasPassed(time, placed.since())) {
        String flag = "half of --start-timeout";
        restartPolicy.onContainerLost(task, waitReasons.onUnregistered(task, time, flag));
      }
    } else if (placed instanceof TaskLifecycle.Rejoining) {
      Duration time = Comparators.max(InheritedContainers.rejoinTimeout(context), limit.time());
      if (context.hasPassed(time, placed.since())) {
        loseSilent(
            task, overdue("did not find the new master within", time, "see " + limit.flag()));
      }
    } else if (context.hasPassed(limit.time(), placed.container().agentHeardAt)) {
      loseSilent(task, overdue("had a container that was silent for", limit.time(), limit.flag()));
    }
  }

  /**
   * Gives up a silent container. If no other agent on its node has been heard lately, the node may
   * be gone, and is avoided too.
   */
  private void loseSilent(Task task, Failure failure) {
    String node = task.container().orElseThrow().node;
    restartPolicy.onContainerLost(task, failure);
    Duration lately = context.get(Options.HEARTBEAT_TIMEOUT).dividedBy(2);
    if (registry
        .containers()
        .filter(other -> other.node.equals(node) && other.report != null)
        .allMatch(other -> context.hasPassed(lately, other.agentHeardAt))) {
      nodes.onSilent(node);
    }
  }

  private void checkProcess(Task task, Placed placed, SilenceLimit limit) {
    Container container = placed.container();
    Duration timeout = context.get(Options.PROGRESS_TIMEOUT);
    // A process is not to blame for time that it spent without this master's orders.
    boolean hadItsTime =
        container.orders != null
            && container.orders.incarnation() == placed.incarnation()
            && context.hasPassed(timeout, container.orderedAt);
    boolean stuck =
        container.heartbeat != null && container.heartbeat.stuckMillis() >= timeout.toMillis();
    // The process counts as silent only if its agent was heard well after it. If both fell silent
    // together, checkAgent gives up the whole container instead.
    boolean silent =
        container.agentHeardAt - container.processHeardAt > limit.time().toMillis() / 2
            && context.hasPassed(limit.time(), container.processHeardAt);
    if (placed instanceof TaskLifecycle.Starting && hadItsTime) {
      restartPolicy.onHung(task, overdue("did not start within", timeout, "--progress-timeout"));
    } else if (task.isRunning() && silent) {
      restartPolicy.onHung(task, overdue("was silent for", limit.time(), limit.flag()));
    } else if (task.isRunning() && stuck && hadItsTime) {
      restartPolicy.onHung(task, overdue("made no progress for", timeout, "--progress-timeout"));
    }
  }

  private static Failure overdue(String what, Duration limit, String flag) {
    return new Failure(Failure.Kind.CRASH, "%s %s (%s)".formatted(what, time(limit), flag), "");
  }
}
