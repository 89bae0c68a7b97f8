package io.weft.am.coordinator.tasks;

import static io.weft.core.HumanReadable.count;
import static io.weft.core.HumanReadable.time;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.TaskLifecycle.Unplaced;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.time.Duration;

/**
 * Decides what becomes of a task that has failed: another process in the same container, another
 * container, or no more tries.
 *
 * <p>A failure is charged to the task once, and {@code --max-restarts} bounds the charges within an
 * hour. Preemption is free. So is a node whose GPUs fail their check, since the task has not run
 * there; {@code --start-timeout} bounds those tries.
 */
public record RestartPolicy(
    CoordinatorContext context, TaskRegistry registry, NodeHealthTracker nodes) {
  /** A process that ran this long was healthy, so its end starts no backoff and blames no node. */
  private static final Duration HEALTHY_STRETCH = Duration.ofSeconds(10);

  /**
   * The pause before asking again when YARN has granted a container on a node that is avoided for
   * its GPUs. Without it, more such grants would make a tight loop.
   */
  private static final Duration AVOIDED_NODE_PAUSE = Duration.ofSeconds(2);

  private static final Duration DUMP_WAIT = Duration.ofSeconds(3);

  /** How much of the task is gone. */
  private enum Loss {
    EXITED_PROCESS,
    HUNG_PROCESS,
    CONTAINER
  }

  public void onProcessExited(Task task, Failure failure) {
    onFailure(task, failure, Loss.EXITED_PROCESS);
  }

  /**
   * Handles a process that is alive but silent or stuck. Its threads are dumped before it is ended.
   */
  void onHung(Task task, Failure failure) {
    onFailure(task, failure, Loss.HUNG_PROCESS);
  }

  /**
   * Handles the loss of a task's container. If the task's process had already failed and the next
   * had not started, the loss costs no second restart.
   */
  void onContainerLost(Task task, Failure failure) {
    if (task.lifecycle instanceof TaskLifecycle.BackingOff pause) {
      registry.vacate(task, new Unplaced(pause.restartAt()), "it " + failure.cause());
    } else if (task.lifecycle instanceof TaskLifecycle.Dumping dumping) {
      registry.vacate(task, dumping.next(), "it " + failure.cause());
    } else if (!(task.lifecycle instanceof TaskLifecycle.Failed)) {
      onFailure(task, failure, Loss.CONTAINER);
    }
  }

  void onDumped(Task task, String threads) {
    if (task.lifecycle instanceof TaskLifecycle.Dumping dumping) {
      context.events().addThreads(task.name, threads);
      backOff(task, dumping.container(), dumping.next());
    }
  }

  /** Moves on a task whose wait for a thread dump, or whose backoff, is over. */
  void endPause(Task task) {
    if (task.lifecycle instanceof TaskLifecycle.Dumping dumping
        && context.hasPassed(DUMP_WAIT, dumping.since())) {
      backOff(task, dumping.container(), dumping.next());
    }
    if (task.lifecycle instanceof TaskLifecycle.BackingOff pause
        && context.now() >= pause.restartAt()) {
      startProcess(task, pause.container());
    }
  }

  void startProcess(Task task, Container container) {
    container.heartbeat = null;
    container.frozenSince = null;
    task.lifecycle = new TaskLifecycle.Starting(container, context.now(), context.nextStamp());
    context.log(
        "Starting a process for %s in %s, after %s.",
        task.name, container.id, count(task.restarts, "restart"));
  }

  private void onFailure(Task task, Failure failure, Loss loss) {
    if (!(task.lifecycle instanceof TaskLifecycle.Placed was)) {
      return;
    }
    Container container = was.container();
    String what = "%s on %s %s".formatted(task.name, container.node, failure.cause());
    Failure.Kind kind = failure.kind();
    if (kind == Failure.Kind.FATAL) {
      context.fail("%s", sentence(what, failure));
      task.lifecycle = new TaskLifecycle.Failed(container, context.now());
    } else if (kind == Failure.Kind.GPUS_BROKEN || kind == Failure.Kind.GPUS_BUSY) {
      boolean again = nodes.isAvoided(container.node, NodeHealthTracker.Reason.GPUS);
      if (nodes.onGpusFailed(container.node, failure)) {
        report(task, what, failure);
      }
      long pause = again ? AVOIDED_NODE_PAUSE.toMillis() : 0;
      registry.vacate(task, new Unplaced(context.now() + pause), "it got no GPUs there");
    } else if (kind == Failure.Kind.PREEMPTED || container.preemption != null) {
      // The task's death, or its silence, can reach the master before YARN gives the cause.
      report(task, what, failure);
      task.restarts++;
      registry.vacate(task, new Unplaced(context.now()), "it moves, free of charge");
    } else {
      report(task, what, failure);
      charge(task, was, what, failure, loss);
    }
  }

  private void charge(
      Task task, TaskLifecycle.Placed was, String what, Failure failure, Loss loss) {
    Container container = was.container();
    context.recoveries().onChargedFailure(sentence(what, failure));
    boolean wasHealthy = task.isRunning() && context.hasPassed(HEALTHY_STRETCH, was.since());
    int failures = task.charge(context.wall(), was.incarnation(), wasHealthy);
    boolean nodeAtFault = failure.kind() == Failure.Kind.NODE;
    boolean nodeMayBeAtFault =
        failure.kind() != Failure.Kind.OVER_LIMIT
            && (loss == Loss.CONTAINER || task.isCrashLooping());
    if (nodeAtFault || nodeMayBeAtFault) {
      nodes.onTaskFailed(container.node, nodeAtFault);
    }
    TaskLifecycle.Vacant next;
    if (failures > context.get(Options.MAX_RESTARTS)) {
      String number = failures == 1 ? "" : ", its failure number " + failures + " within an hour";
      onSpent(task, sentence(what + number, failure));
      next = new TaskLifecycle.Retired();
    } else {
      task.restarts++;
      next = new Unplaced(context.now() + task.backoff().toMillis());
      context.log(
          "%s will run again in %s, after %s within an hour.",
          task.name, time(task.backoff()), count(failures, "failure"));
    }
    if (context.failure() != null && loss == Loss.EXITED_PROCESS) {
      task.lifecycle = new TaskLifecycle.Failed(container, context.now());
    } else if (loss == Loss.HUNG_PROCESS) {
      task.lifecycle = new TaskLifecycle.Dumping(container, context.now(), was.incarnation(), next);
      context.emit(new Action.Dump(container.id));
    } else if (loss == Loss.CONTAINER || nodeAtFault) {
      registry.vacate(task, next, "it " + failure.cause());
    } else {
      backOff(task, container, next);
    }
  }

  /** The task's process has ended, or may now be ended. The next one starts in place if it can. */
  private void backOff(Task task, Container container, TaskLifecycle.Vacant next) {
    if (!(next instanceof Unplaced restart)) {
      registry.vacate(task, next, "it has spent its restarts");
    } else if (task.isCrashLooping()
        && nodes.isAvoided(container.node, NodeHealthTracker.Reason.FAILURES)) {
      registry.vacate(task, next, "it keeps failing on that node");
    } else {
      task.lifecycle = new TaskLifecycle.BackingOff(container, context.now(), restart.notBefore());
    }
  }

  private void onSpent(Task task, String lastFailure) {
    String limit = "--max-restarts is " + context.get(Options.MAX_RESTARTS);
    int othersLeft = registry.workersWanted() - 1;
    if (task.role == Role.WORKER && othersLeft >= registry.workersNeeded(true)) {
      String left = count(othersLeft, "worker");
      String message =
          "%s is not restarted (%s), which leaves %s.".formatted(task.name, limit, left);
      context.events().add(JobEvent.Type.RESCALE, task.name, message);
    } else if (task.role == Role.WORKER && othersLeft <= 0) {
      context.failAfterFaults("%s\nNo worker is left: %s.", lastFailure, limit);
    } else {
      context.failAfterFaults("%s\nThe job cannot go on without it: %s.", lastFailure, limit);
    }
  }

  private void report(Task task, String what, Failure failure) {
    context.events().add(JobEvent.Type.FAILURE, task.name, sentence(what, failure));
    context.recoveries().onFault(task.name, failure.cause());
  }

  private static String sentence(String what, Failure failure) {
    String detail = failure.detail().strip();
    return what + "." + (detail.isEmpty() ? "" : (detail.contains("\n") ? "\n" : " ") + detail);
  }
}
