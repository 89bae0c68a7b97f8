package io.weft.am.coordinator.tasks;

import com.google.common.collect.Comparators;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.common.RecoveredState;
import io.weft.am.coordinator.tasks.RestartPolicy.Loss;
import io.weft.core.HumanReadable;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.SilenceLimit;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Follows each task from its container's start to a running process, and holds it to its deadlines.
 */
public final class TaskMonitor {
  private static final Duration DUMP_WAIT = Duration.ofSeconds(3);

  /** On top of the heartbeat timeout, for an agent to read a new master's address from HDFS. */
  private static final Duration FINDING_TIME = Duration.ofSeconds(20);

  /** A ResourceManager that has just restarted may not know of a container that still runs. */
  private static final Duration UNLISTED_WAIT = Duration.ofSeconds(5);

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final RestartPolicy restartPolicy;
  private final EventLog eventLog;
  private final Registrations registrations;
  private final Duration orphanTimeout;
  private final Duration progressTimeout;
  private final Duration launchTimeout;
  private final Duration rejoinTimeout;
  private final long began;

  /** The journal's containers that YARN did not hand over. */
  private final Set<String> unlisted = new HashSet<>();

  /** From their agents. Only YARN can tell such a container from one that it is about to end. */
  private final Map<String, Message.AgentReport> heldReports = new HashMap<>();

  public TaskMonitor(
      CoordinatorContext context,
      TaskRegistry registry,
      RestartPolicy restartPolicy,
      EventLog eventLog,
      Registrations registrations) {
    this.context = context;
    this.registry = registry;
    this.restartPolicy = restartPolicy;
    this.eventLog = eventLog;
    this.registrations = registrations;
    orphanTimeout = context.settings().get(Options.ORPHAN_TIMEOUT);
    progressTimeout = context.settings().get(Options.PROGRESS_TIMEOUT);
    // Half, so that a replacement can still come before the job gives up waiting for the gang.
    launchTimeout = context.settings().get(Options.START_TIMEOUT).dividedBy(2);
    rejoinTimeout = context.settings().get(Options.HEARTBEAT_TIMEOUT).plus(FINDING_TIME);
    began = context.now();
  }

  /**
   * Expects the agents of the containers that YARN has kept. The journal is written after a launch,
   * so it may not know them all.
   */
  public void inherit(RecoveredState recovered) {
    Map<String, String> unnamed = new HashMap<>(recovered.containers());
    if (recovered.snapshot() != null) {
      for (MasterSnapshot.TaskEntry entry : recovered.snapshot().tasks()) {
        if (entry.container() == null) {
          continue;
        }
        Task task =
            registry.of(entry.role()).stream()
                .filter(t -> t.index == entry.index())
                .findAny()
                .orElseThrow();
        String node = recovered.containers().getOrDefault(entry.container(), "its node");
        registry.place(
            task,
            new TaskLifecycle.Rejoining(new Container(entry.container(), node), context.now()));
        if (unnamed.remove(entry.container()) == null) {
          unlisted.add(entry.container());
        }
      }
    }
    unnamed.forEach(registry::expectStray);
  }

  public void onKept(String container, String node) {
    Task task = registry.in(container);
    if (task == null) {
      context.emit(new Action.Release(container));
    } else if (unlisted.remove(container)) {
      registry.place(
          task, new TaskLifecycle.Rejoining(new Container(container, node), context.now()));
      Optional.ofNullable(heldReports.remove(container))
          .ifPresent(report -> onReported(report, true));
    }
  }

  public void onReported(Message.AgentReport report, boolean newLink) {
    if (registry.isStray(report.container())) {
      // It is newer than the journal, so the container that the journal gives its task has ended.
      registry.all().stream()
          .filter(each -> each.name.equals(report.task()))
          .forEach(this::maybeLoseUnlisted);
    }
    registry.maybeAdopt(report.container(), report.task());
    Task task = registry.in(report.container());
    if (task == null || !(task.lifecycle instanceof TaskLifecycle.Placed standing)) {
      context.emit(new Action.Release(report.container()));
      return;
    }
    if (unlisted.contains(report.container())) {
      heldReports.put(report.container(), report);
      return;
    }
    Container container = standing.container();
    container.report = report;
    container.lastHeard = context.now();
    if (newLink) {
      container.lastPulsed = context.now();
      if (container.orders != null) {
        context.emit(new Action.Send(container.id, container.orders));
      }
    }
    if (standing instanceof TaskLifecycle.Launching
        || standing instanceof TaskLifecycle.Rejoining) {
      onFirstReport(task, standing, report);
    } else if (report.incarnation() == standing.incarnation()
        && (standing instanceof TaskLifecycle.Starting
            || standing instanceof TaskLifecycle.Running)) {
      onProcessReport(task, standing, report);
    }
  }

  /** Returns the task whose running process sent the pulse, or null. */
  public @Nullable Task onPulse(String containerId, Message.TaskHeartbeat heartbeat) {
    onHeard(containerId);
    Task task = registry.in(containerId);
    if (task == null
        || !(task.lifecycle instanceof TaskLifecycle.Running running)
        || running.incarnation() != heartbeat.incarnation()) {
      return null;
    }
    running.container().onPulse(heartbeat, context.now());
    return task;
  }

  public void onHeard(String containerId) {
    Task task = registry.in(containerId);
    if (task != null) {
      task.container().ifPresent(container -> container.lastHeard = context.now());
    }
  }

  public void onEnded(String containerId, Failure failure) {
    registry.forgetStray(containerId);
    Task task = registry.in(containerId);
    if (task != null && task.lifecycle instanceof TaskLifecycle.Placed standing) {
      // An agent that reaches no master ends itself.
      boolean orphaned =
          standing instanceof TaskLifecycle.Launching
              && failure.kind() == Failure.Kind.CRASH
              && context.hasPassed(orphanTimeout, standing.since());
      lose(
          task,
          standing,
          orphaned
              ? registrations.onOverdue(
                  task, standing.container(), orphanTimeout, "--orphan-timeout")
              : failure);
    }
  }

  public void onDumped(String containerId, String threads) {
    Task task = registry.in(containerId);
    if (task != null && task.lifecycle instanceof TaskLifecycle.Condemned condemned) {
      eventLog.noteThreads(task.name, threads);
      restartPolicy.rest(task, condemned.container(), condemned.restartAt());
    }
  }

  /** Gives back the containers that YARN has asked for, once what they did is in a checkpoint. */
  public void yieldPreempted(LongPredicate isSavedSince) {
    for (Task task : registry.all()) {
      task.container()
          .filter(container -> container.preemptionNoticed.stream().anyMatch(isSavedSince))
          .ifPresent(
              container ->
                  onEnded(
                      container.id,
                      new Failure(
                          Failure.Kind.PREEMPTED,
                          "was given back to YARN, which is preempting it",
                          "")));
    }
  }

  public void reconcile() {
    if (context.hasPassed(rejoinTimeout, began)) {
      registry.releaseStrays();
    }
    for (Task task : registry.all()) {
      if (task.lifecycle instanceof TaskLifecycle.Placed standing) {
        checkAgent(task, standing);
      }
      if (task.lifecycle instanceof TaskLifecycle.Condemned condemned
          && context.hasPassed(DUMP_WAIT, condemned.since())) {
        restartPolicy.rest(task, condemned.container(), condemned.restartAt());
      }
      if (task.lifecycle instanceof TaskLifecycle.Resting resting
          && context.now() >= resting.restartAt()) {
        start(task, resting.container());
      } else if (task.lifecycle instanceof TaskLifecycle.Starting starting
          && hasHadItsTime(starting)) {
        giveUp(task, starting, "did not start within", progressTimeout, "--progress-timeout");
      } else if (task.lifecycle instanceof TaskLifecycle.Running running) {
        checkProcess(task, running);
      }
    }
  }

  private void onFirstReport(Task task, TaskLifecycle.Placed standing, Message.AgentReport report) {
    Container container = standing.container();
    registrations.onRegistered(task);
    if (report.incarnation() == 0 && report.failure() != null) {
      restartPolicy.onFailure(task, standing, report.failure(), Loss.CONTAINER);
    } else if (report.incarnation() == 0 || task.wasCharged(report.incarnation())) {
      restartPolicy.onFit(task, container);
      start(task, container);
    } else {
      TaskLifecycle.Placed adopted =
          new TaskLifecycle.Starting(container, context.now(), report.incarnation());
      task.lifecycle = adopted;
      onProcessReport(task, adopted, report);
    }
  }

  private void onProcessReport(
      Task task, TaskLifecycle.Placed standing, Message.AgentReport report) {
    Container container = standing.container();
    if (report.failure() != null) {
      restartPolicy.onFailure(task, standing, report.failure(), Loss.PROCESS);
    } else if (report.state() != null) {
      boolean first = standing instanceof TaskLifecycle.Starting;
      container.lastPulsed = context.now();
      task.lifecycle =
          new TaskLifecycle.Running(
              container,
              first ? context.now() : standing.since(),
              report.incarnation(),
              report.state());
    }
  }

  private void start(Task task, Container container) {
    container.heartbeat = null;
    task.lifecycle = new TaskLifecycle.Starting(container, context.now(), context.nextStamp());
  }

  private void checkAgent(Task task, TaskLifecycle.Placed standing) {
    SilenceLimit limit = context.silenceLimit(task.role);
    if (standing instanceof TaskLifecycle.Launching) {
      if (context.hasPassed(launchTimeout, standing.since())) {
        lose(
            task,
            standing,
            registrations.onOverdue(
                task, standing.container(), launchTimeout, "half of --start-timeout"));
      }
    } else if (standing instanceof TaskLifecycle.Rejoining) {
      if (unlisted.contains(standing.container().id)
          && context.hasPassed(UNLISTED_WAIT, standing.since())) {
        maybeLoseUnlisted(task);
      } else if (context.hasPassed(rejoinTimeout, standing.since())
          && context.hasPassed(limit.time(), standing.since())) {
        loseSilent(
            task,
            standing,
            overdue(
                "did not find the new master within",
                Comparators.max(rejoinTimeout, limit.time()),
                "see " + limit.flag()));
      }
    } else if (context.hasPassed(limit.time(), standing.container().lastHeard)) {
      loseSilent(
          task,
          standing,
          overdue("had a container that was silent for", limit.time(), limit.flag()));
    }
  }

  /** If nothing else is heard from the container's node, the whole node may be gone. */
  private void loseSilent(Task task, TaskLifecycle.Placed standing, Failure failure) {
    lose(task, standing, failure);
    String node = standing.container().node;
    Duration lately = context.settings().get(Options.HEARTBEAT_TIMEOUT).dividedBy(2);
    if (registry.all().stream()
        .flatMap(other -> other.container().stream())
        .noneMatch(
            other ->
                other.node.equals(node)
                    && other.report != null
                    && !context.hasPassed(lately, other.lastHeard))) {
      restartPolicy.onSilentNode(node);
    }
  }

  private void maybeLoseUnlisted(Task task) {
    if (task.lifecycle instanceof TaskLifecycle.Rejoining standing
        && unlisted.remove(standing.container().id)) {
      // Why is not known, and it may have been the last master's own doing: no charge.
      lose(
          task,
          standing,
          new Failure(Failure.Kind.PREEMPTED, "ended while the job had no master", ""));
    }
  }

  private void checkProcess(Task task, TaskLifecycle.Running running) {
    Container container = running.container();
    SilenceLimit limit = context.silenceLimit(task.role);
    // If the agent fell silent with its task, it is the container that is about to be given up.
    boolean agentLives = container.lastHeard - container.lastPulsed > limit.time().toMillis() / 2;
    if (agentLives && context.hasPassed(limit.time(), container.lastPulsed)) {
      giveUp(task, running, "was silent for", limit.time(), limit.flag());
    } else if (container.heartbeat != null
        && container.heartbeat.stuckMillis() >= progressTimeout.toMillis()
        && hasHadItsTime(running)) {
      giveUp(task, running, "made no progress for", progressTimeout, "--progress-timeout");
    }
  }

  /** A process is not to blame for time that it spent without this master's orders. */
  private boolean hasHadItsTime(TaskLifecycle.Placed standing) {
    Container container = standing.container();
    return container.orders != null
        && container.orders.incarnation() == standing.incarnation()
        && context.hasPassed(progressTimeout, container.orderedAt);
  }

  private void giveUp(
      Task task, TaskLifecycle.Placed standing, String what, Duration limit, String flag) {
    restartPolicy.onFailure(task, standing, overdue(what, limit, flag), Loss.HUNG_PROCESS);
  }

  /**
   * A container that ends between two processes costs nothing more than the first one's end did.
   */
  private void lose(Task task, TaskLifecycle.Placed standing, Failure failure) {
    if (standing instanceof TaskLifecycle.Resting resting) {
      restartPolicy.replace(task, resting.restartAt());
    } else if (standing instanceof TaskLifecycle.Condemned condemned) {
      restartPolicy.replace(task, condemned.restartAt());
    } else {
      restartPolicy.onFailure(task, standing, failure, Loss.CONTAINER);
    }
  }

  private static Failure overdue(String what, Duration limit, String flag) {
    return new Failure(
        Failure.Kind.CRASH, "%s %s (%s)".formatted(what, HumanReadable.time(limit), flag), "");
  }
}
