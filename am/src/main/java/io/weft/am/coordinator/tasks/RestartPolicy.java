package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.core.HumanReadable;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.time.Duration;

/** What becomes of a task that has failed: another process, another container, or no more tries. */
public final class RestartPolicy {
  /** A process that ran this long was healthy, so its end starts no back-off and blames no node. */
  private static final Duration HEALTHY_STRETCH = Duration.ofSeconds(10);

  /** After a grant on a node that is being avoided, in case YARN keeps making them. */
  private static final Duration UNFIT_AGAIN_PAUSE = Duration.ofSeconds(2);

  /** How much of the task is gone. */
  public enum Loss {
    /** Its process has exited. */
    PROCESS,
    /** Its process lives, but is of no more use. */
    HUNG_PROCESS,
    CONTAINER
  }

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final EventLog eventLog;
  private final Blacklist blacklist;
  private final int allowed;

  public RestartPolicy(
      CoordinatorContext context, TaskRegistry registry, EventLog eventLog, Blacklist blacklist) {
    this.context = context;
    this.registry = registry;
    this.eventLog = eventLog;
    this.blacklist = blacklist;
    this.allowed = context.settings().get(Options.MAX_RESTARTS);
  }

  public void onFailure(Task task, TaskLifecycle.Placed was, Failure failure, Loss loss) {
    Container container = was.container();
    String what = "%s on %s %s".formatted(task.name, container.node, failure.cause());
    if (failure.kind() == Failure.Kind.FATAL) {
      context.fail(sentence(what, failure));
      keepForItsLog(task, container);
      return;
    }
    if (failure.kind() == Failure.Kind.GPUS_BROKEN || failure.kind() == Failure.Kind.GPUS_BUSY) {
      onUnfit(task, container.node, what, failure);
      return;
    }
    // The task's death, or its silence, can reach the master before YARN's word on the cause does.
    if (failure.kind() == Failure.Kind.PREEMPTED || container.preemptionNoticed.isPresent()) {
      eventLog.note(JobEvent.Type.FAILURE, task.name, sentence(what, failure));
      eventLog.onFault(task.name, failure.cause());
      task.onRestart();
      registry.vacate(task, new TaskLifecycle.Unplaced(context.now()));
      return;
    }

    eventLog.onFailure(task.name, failure.cause(), sentence(what, failure));
    boolean wasHealthy =
        was instanceof TaskLifecycle.Running && context.hasPassed(HEALTHY_STRETCH, was.since());
    int failures = task.charge(context.wall(), was.incarnation(), wasHealthy);
    boolean nodeAtFault = failure.kind() == Failure.Kind.NODE;
    boolean nodeMayBeAtFault =
        failure.kind() != Failure.Kind.OVER_LIMIT
            && (loss == Loss.CONTAINER || task.isCrashLooping());
    if (nodeAtFault || nodeMayBeAtFault) {
      blacklist.strike(container.node, nodeAtFault);
    }
    boolean spent = failures > allowed;
    long restartAt = spent ? Long.MAX_VALUE : context.now() + task.backOffMillis();
    if (spent) {
      onSpent(
          task,
          sentence(
              failures == 1 ? what : what + ", its failure number " + failures + " within an hour",
              failure));
    } else {
      task.onRestart();
    }

    if (context.failure() != null && loss == Loss.PROCESS) {
      keepForItsLog(task, container);
    } else if (loss == Loss.HUNG_PROCESS) {
      task.lifecycle =
          new TaskLifecycle.Condemned(container, context.now(), was.incarnation(), restartAt);
      context.emit(new Action.Dump(container.id));
    } else if (loss == Loss.CONTAINER || nodeAtFault) {
      replace(task, restartAt);
    } else {
      rest(task, container, restartAt);
    }
  }

  void onSilentNode(String node) {
    blacklist.avoidSilent(node);
  }

  /** A container's agent has its GPUs, if it needs any. */
  void onFit(Task task, Container container) {
    if (task.role == Role.WORKER) {
      blacklist.unfit().onServed(container.node);
    }
  }

  /** The task has not run, so it is charged nothing: the start timeout bounds these tries. */
  private void onUnfit(Task task, String node, String what, Failure failure) {
    boolean again = blacklist.unfit().avoided().contains(node);
    if (blacklist.unfit().add(node, failure)) {
      eventLog.note(JobEvent.Type.FAILURE, task.name, sentence(what, failure));
      eventLog.onFault(task.name, failure.cause());
    }
    blacklist.tell();
    replace(task, context.now() + (again ? UNFIT_AGAIN_PAUSE.toMillis() : 0));
  }

  /** The task's process has ended, or may now be ended. The next one starts in place if it can. */
  void rest(Task task, Container container, long restartAt) {
    if (restartAt == Long.MAX_VALUE
        || (task.isCrashLooping() && blacklist.contains(container.node))) {
      replace(task, restartAt);
    } else {
      task.lifecycle = new TaskLifecycle.Resting(container, context.now(), restartAt);
    }
  }

  /** Gives up the container of a task whose failure has been counted. */
  public void replace(Task task, long restartAt) {
    registry.vacate(
        task,
        restartAt == Long.MAX_VALUE
            ? new TaskLifecycle.Retired()
            : new TaskLifecycle.Unplaced(restartAt));
  }

  /** Why the job cannot go on without a task, and the failure that began it all. */
  String withFirstFailure(String reason) {
    String first = eventLog.firstFailure();
    if (first == null || reason.contains(first)) {
      return reason;
    }
    int lineEnd = first.indexOf('\n');
    boolean sameOutput = lineEnd >= 0 && reason.contains(first.substring(lineEnd));
    return reason
        + "\nThe first failure: "
        + (sameOutput ? first.substring(0, lineEnd) + " Its output was the same." : first);
  }

  /** The job ends with this turn, and then asks each container that it still has for its log. */
  private void keepForItsLog(Task task, Container container) {
    task.lifecycle = new TaskLifecycle.Resting(container, context.now(), Long.MAX_VALUE);
  }

  private void onSpent(Task task, String last) {
    String limit = "--max-restarts is " + allowed;
    if (task.role == Role.SERVER || registry.workersWanted() <= registry.workersNeeded(true)) {
      String lack =
          task.role == Role.SERVER || registry.workersWanted() > 1
              ? "The job cannot go on without it"
              : "No worker is left";
      context.fail(withFirstFailure("%s\n%s: %s.".formatted(last, lack, limit)));
    } else {
      eventLog.note(
          JobEvent.Type.RESCALE,
          task.name,
          "%s is not restarted (%s), which leaves %s."
              .formatted(
                  task.name, limit, HumanReadable.count(registry.workersWanted() - 1L, "worker")));
    }
  }

  private static String sentence(String what, Failure failure) {
    String detail = failure.detail().strip();
    return what + "." + (detail.isEmpty() ? "" : (detail.contains("\n") ? "\n" : " ") + detail);
  }
}
