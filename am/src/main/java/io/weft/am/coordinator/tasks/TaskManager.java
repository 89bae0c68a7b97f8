package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Keeps the job's tasks running, whatever their work is. It asks YARN for the containers that tasks
 * lack, and routes the events about containers, agents and nodes to this package's other parts.
 * Starting, replacing and growing are all the same thing: a task without a container asks for one.
 *
 * <p>The public fields are the parts that the coordinator, the drivers and the status use.
 */
public final class TaskManager {
  public final TaskRegistry registry;
  public final NodeHealthTracker nodes;
  public final RestartPolicy restartPolicy;
  public final WaitReasons waitReasons;
  public final JobDeadlines jobDeadlines;

  private final CoordinatorContext context;
  private final BlockedLinks blockedLinks;
  private final InheritedContainers inherited;

  private final TaskMonitor monitor;
  private final TaskDeadlines deadlines;
  private final Map<Role, Integer> requested = new EnumMap<>(Role.class);

  /** {@code kept} has the containers that YARN kept from earlier masters, each with its node. */
  public TaskManager(
      CoordinatorContext context,
      WorkerCoupling coupling,
      MasterSnapshot snapshot,
      Map<String, String> kept) {
    this.context = context;
    registry = new TaskRegistry(context, coupling, snapshot);
    nodes = new NodeHealthTracker(context, snapshot.nodes());
    kept.values().forEach(nodes::onInherited);
    restartPolicy = new RestartPolicy(context, registry, nodes);
    inherited = new InheritedContainers(context, registry, restartPolicy, snapshot, kept);
    waitReasons = new WaitReasons(context, registry, nodes);
    monitor = new TaskMonitor(context, registry, restartPolicy, nodes, waitReasons);
    deadlines = new TaskDeadlines(context, registry, restartPolicy, nodes, waitReasons);
    blockedLinks = new BlockedLinks(context, registry, restartPolicy);

    jobDeadlines = new JobDeadlines(context, registry, nodes, waitReasons);
  }

  /** Takes in an event, and ignores one that is not about tasks. */
  public void record(Event event, boolean started) {
    if (event instanceof Event.Granted granted) {
      onGranted(granted);
    } else if (event instanceof Event.ContainerInherited kept) {
      nodes.onInherited(kept.node());
      inherited.onConfirmed(kept).ifPresent(report -> monitor.onReported(report, true));
    } else if (event instanceof Event.Reported reported && inherited.admit(reported.report())) {
      monitor.onReported(reported.report(), reported.newLink());
    } else if (event instanceof Event.NodesCounted counted) {
      nodes.onNodesCounted(counted.nodes());
    } else if (event instanceof Event.OfContainer about) {
      if (about instanceof Event.ContainerEnded) {
        inherited.onEnded(about.container());
      }
      registry.in(about.container()).ifPresent(task -> monitor.record(task, about));
    } else {
      waitReasons.record(event, started);
    }
  }

  /** The task whose running process sent the heartbeat; empty if that has been given up. */
  public Optional<Task> senderOf(Event.HeartbeatReceived event) {
    return registry
        .in(event.container())
        .filter(task -> task.isRunning(event.heartbeat().incarnation()));
  }

  /** Returns whether the task's process has done any work since its last heartbeat. */
  public boolean onHeartbeat(Task task, Message.TaskHeartbeat heartbeat) {
    Container container = task.container().orElseThrow();
    Message.TaskHeartbeat before = container.heartbeat;
    container.onHeartbeat(heartbeat, context.now(), context.wall());
    blockedLinks.onSilentLinks(task, heartbeat.silentLinks());
    return before == null || before.progressCount() != heartbeat.progressCount();
  }

  public void onBatchApplied() {
    blockedLinks.onApplied();
    jobDeadlines.onProgress();
  }

  /**
   * Whether the coordinator may put off acting on an event until the next tick. It may not for a
   * report from a task whose loss rolls the job back: a later report could hide that the task had
   * restarted.
   */
  public boolean canWait(Event event) {
    if (event instanceof Event.Reported reported && reported.report().failure() == null) {
      Optional<Task> task = registry.in(reported.report().container());
      return task.isPresent() && !registry.lossRollsBack(task.get().role);
    }
    return event instanceof Event.Granted;
  }

  /** Whether the agents of an earlier master have yet to say what they run. */
  public boolean isRejoining() {
    return inherited.isRejoining();
  }

  public void checkDeadlines() {
    inherited.reconcile();
    deadlines.check();
  }

  /**
   * Moves tasks that are well but cannot stay: those at an end of a blocked link, and those that
   * YARN wants back or the job no longer needs. {@code mayLeave} says of those whether the work
   * that they had done by a given time is safe.
   */
  public void moveTasks(BiPredicate<Task, Long> mayLeave) {
    registry.removeSurplus(task -> !task.isRunning() || mayLeave.test(task, context.now()));
    String cause = "was given back to YARN, which is preempting it";
    for (Task task : registry.all()) {
      if (task.preemption().filter(notice -> mayLeave.test(task, notice.noticedAt())).isPresent()) {
        restartPolicy.onContainerLost(task, new Failure(Failure.Kind.PREEMPTED, cause, ""));
      }
    }
    blockedLinks.reconcile();
  }

  public void requestContainers(boolean started) {
    for (Role role : Role.values()) {
      Integer missing = (int) wanting(role).count();
      if (!missing.equals(requested.put(role, missing))) {
        context.emit(new Action.Request(role, missing));
      }
    }
    boolean waiting = requested.values().stream().anyMatch(missing -> missing > 0);
    nodes.reconcile(waiting, registry.shortfall(started) == null);
  }

  private void onGranted(Event.Granted grant) {
    nodes.onGranted(grant.node());
    // The grant used a request up, whether or not it is still wanted.
    requested.remove(grant.role());
    Task task = wanting(grant.role()).findFirst().orElse(null);
    if (task == null) {
      registry.release(grant.container(), "no task needs it any more");
    } else {
      Container container = new Container(grant.container(), grant.node());
      registry.place(task, new TaskLifecycle.Launching(container, context.now()));
      context.emit(new Action.Launch(container.id, task.name));
    }
  }

  private Stream<Task> wanting(Role role) {
    return registry.of(role).stream()
        .filter(task -> !inherited.hasUnnamed() && task.isDueForContainer(context.now()));
  }
}
