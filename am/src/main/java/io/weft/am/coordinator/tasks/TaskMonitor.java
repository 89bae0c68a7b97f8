package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.tasks.TaskLifecycle.Placed;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.Objects;

/**
 * Turns what the agents and YARN report of containers into the tasks' {@link TaskLifecycle}: it
 * starts a process once a container's agent has connected, adopts one that an earlier master
 * started, and hands failures to the {@link RestartPolicy}. A report about any process but the
 * task's present one is ignored.
 */
record TaskMonitor(
    CoordinatorContext context,
    TaskRegistry registry,
    RestartPolicy restartPolicy,
    NodeHealthTracker nodes,
    WaitReasons waitReasons) {
  void record(Task task, Event.OfContainer event) {
    Container container = task.container().orElseThrow();
    if (event instanceof Event.AgentHeard || event instanceof Event.HeartbeatReceived) {
      container.agentHeardAt = context.now();
    } else if (event instanceof Event.Measured measured) {
      container.residentBytes = measured.usage().residentBytes();
      // An agent that has sent SIGTERM itself stops the scripts around the program.
      boolean isEnding =
          task.state(TaskState.Program.class)
              .filter(run -> !(run.stage() instanceof RunStage.Running))
              .isPresent();
      container.frozenSince =
          measured.usage().frozen() && !isEnding
              ? Objects.requireNonNullElse(container.frozenSince, context.now())
              : null;
    } else if (event instanceof Event.Dumped dumped) {
      restartPolicy.onDumped(task, dumped.threads());
    } else if (event instanceof Event.PreemptionNoticed noticed && container.preemption == null) {
      container.preemption = new Container.Preemption(context.now(), noticed.notice());
      context.log("YARN wants %s back. It is released after the next checkpoint.", container.id);
    } else if (event instanceof Event.ContainerEnded ended) {
      // An agent that reaches no master ends itself, which YARN reports as a crash.
      Duration limit = context.get(Options.ORPHAN_TIMEOUT);
      Failure failure = ended.failure();
      if (failure.kind() == Failure.Kind.CRASH && waitReasons.isLate(task, limit)) {
        failure = waitReasons.onUnregistered(task, limit, "--orphan-timeout");
      }
      restartPolicy.onContainerLost(task, failure);
    }
  }

  void onReported(Message.AgentReport report, boolean newLink) {
    Task task = registry.in(report.container()).orElse(null);
    if (task == null || !(task.lifecycle instanceof Placed placed)) {
      registry.release(report.container(), "its agent has reported, and no task has it");
      return;
    }
    Container container = placed.container();
    container.report = report;
    container.agentHeardAt = context.now();
    if (newLink) {
      container.processHeardAt = context.now();
      task.orders().ifPresent(orders -> context.emit(new Action.Send(container.id, orders)));
    }
    if (placed instanceof TaskLifecycle.Launching || placed instanceof TaskLifecycle.Rejoining) {
      onFirstReport(task, container, report);
    } else if (report.incarnation() == placed.incarnation()
        && (placed instanceof TaskLifecycle.Starting || task.isRunning())) {
      onProcessReport(task, placed, report);
    }
  }

  private void onFirstReport(Task task, Container container, Message.AgentReport report) {
    waitReasons.onRegistered(task);
    if (report.incarnation() == 0 && report.failure() != null) {
      restartPolicy.onContainerLost(task, report.failure());
    } else if (report.incarnation() == 0 || task.wasCharged(report.incarnation())) {
      if (task.role == Role.WORKER) {
        nodes.onGpusWork(container.node);
      }
      restartPolicy.startProcess(task, container);
    } else {
      context.log("Adopting the process of %s in %s.", task.name, container.id);
      Placed adopted = new TaskLifecycle.Starting(container, context.now(), report.incarnation());
      task.lifecycle = adopted;
      onProcessReport(task, adopted, report);
    }
  }

  private void onProcessReport(Task task, Placed placed, Message.AgentReport report) {
    if (report.failure() != null) {
      restartPolicy.onProcessExited(task, report.failure());
    } else if (report.state() != null) {
      long since = task.isRunning() ? placed.since() : context.now();
      placed.container().processHeardAt = context.now();
      task.lifecycle =
          new TaskLifecycle.Running(
              placed.container(), since, report.incarnation(), report.state());
    }
  }
}
