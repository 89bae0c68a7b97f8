package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongPredicate;

/**
 * Keeps the job's tasks running, whatever their work is. It builds this package's parts, and routes
 * the events about containers, agents and nodes to them. The public parts are those that the
 * drivers and the status read.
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
  private final ContainerAllocator allocator;
  private final UnregisteredContainers unregistered;
  private final TaskMonitor monitor;
  private final TaskDeadlines deadlines;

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
    allocator = new ContainerAllocator(context, registry, inherited);
    unregistered = new UnregisteredContainers(context);
    monitor = new TaskMonitor(context, registry, restartPolicy, nodes, unregistered);
    deadlines =
        new TaskDeadlines(
            context, registry, restartPolicy, nodes, unregistered, inherited.rejoinTimeout);
    blockedLinks = new BlockedLinks(context, registry, restartPolicy);
    waitReasons = new WaitReasons(context, registry, nodes, unregistered, allocator);
    jobDeadlines = new JobDeadlines(context, registry, nodes, waitReasons);
  }

  /** Takes in an event, and ignores one that is not about tasks. */
  public void record(Event event, boolean started) {
    if (event instanceof Event.Heard heard) {
      registry.container(heard.container()).ifPresent(held -> held.agentHeardAt = context.now());
    } else if (event instanceof Event.Used used) {
      registry
          .container(used.container())
          .ifPresent(held -> held.residentBytes = used.residentBytes());
    } else if (event instanceof Event.RoomCounted room) {
      waitReasons.onHeadroom(room.headroom());
    } else if (event instanceof Event.Granted granted) {
      nodes.onGranted(granted.node());
      allocator.onGranted(granted);
    } else if (event instanceof Event.RequestTooLarge refused) {
      allocator.onTooLarge(refused.role(), refused.reason(), started);
    } else if (event instanceof Event.RequestAccepted accepted) {
      allocator.onAccepted(accepted.role());
    } else if (event instanceof Event.Registered registered) {
      unregistered.onListening(registered.address());
    } else if (event instanceof Event.Kept kept) {
      nodes.onInherited(kept.node());
      inherited
          .onConfirmed(kept.container(), kept.node())
          .ifPresent(report -> monitor.onReported(report, true));
    } else if (event instanceof Event.Reported reported && inherited.admit(reported.report())) {
      monitor.onReported(reported.report(), reported.newLink());
    } else if (event instanceof Event.ContainerEnded ended) {
      inherited.onEnded(ended.container());
      registry.in(ended.container()).ifPresent(task -> onEnded(task, ended.failure()));
    } else if (event instanceof Event.Dumped dumped) {
      registry
          .in(dumped.container())
          .ifPresent(task -> restartPolicy.onDumped(task, dumped.threads()));
    } else if (event instanceof Event.PreemptionNoticed notice) {
      registry.container(notice.container()).ifPresent(this::onPreemptionNoticed);
    } else if (event instanceof Event.NodesCounted counted) {
      nodes.onNodesCounted(counted.nodes());
    }
  }

  /** Notes that the agent is alive. Returns its task, unless the process has been given up. */
  public Optional<Task> senderOf(Event.Pulsed event) {
    registry.container(event.container()).ifPresent(held -> held.agentHeardAt = context.now());
    long incarnation = event.heartbeat().incarnation();
    return registry
        .in(event.container())
        .filter(task -> task.isRunning() && task.incarnation() == incarnation);
  }

  /** Returns whether the task's process has done any work since its last heartbeat. */
  public boolean onHeartbeat(Task task, Message.TaskHeartbeat heartbeat) {
    Container container = task.container().orElseThrow();
    Message.TaskHeartbeat before = container.heartbeat;
    container.onHeartbeat(heartbeat, context.now());
    blockedLinks.onSilentLinks(task, heartbeat.silentLinks());
    return before == null || before.beats() != heartbeat.beats();
  }

  public void onBatchApplied() {
    blockedLinks.onApplied();
    jobDeadlines.onProgress();
  }

  /**
   * Whether the answer to an event may wait for the next tick. A report may not if the loss of its
   * task rolls the job back, because its restart must be seen before its next report hides it.
   */
  public boolean canWait(Event event) {
    return event instanceof Event.Reported reported
        ? reported.report().failure() == null
            && registry
                .in(reported.report().container())
                .filter(task -> !registry.lossRollsBack(task.role))
                .isPresent()
        : event instanceof Event.Granted;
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
   * Moves tasks that are well but cannot stay: those whose containers YARN wants back, once their
   * work is in a checkpoint, and those at an end of a blocked link.
   */
  public void moveTasks(LongPredicate isSavedSince) {
    String cause = "was given back to YARN, which is preempting it";
    for (Task task : registry.all()) {
      if (task.container()
          .filter(held -> held.preemptionNoticedAt.stream().anyMatch(isSavedSince))
          .isPresent()) {
        restartPolicy.onContainerLost(task, new Failure(Failure.Kind.PREEMPTED, cause, ""));
      }
    }
    blockedLinks.reconcile();
  }

  public void requestContainers(boolean started) {
    nodes.reconcile(allocator.request(), registry.shortfall(started) == null);
  }

  private void onPreemptionNoticed(Container container) {
    if (container.preemptionNoticedAt.isEmpty()) {
      container.preemptionNoticedAt = OptionalLong.of(context.now());
      context.log("YARN wants %s back. It is released after the next checkpoint.", container.id);
    }
  }

  private void onEnded(Task task, Failure failure) {
    // An agent that reaches no master ends itself, which YARN reports as a crash.
    Duration limit = context.settings().get(Options.ORPHAN_TIMEOUT);
    Optional<Failure> orphaned =
        failure.kind() == Failure.Kind.CRASH
            ? unregistered.overdue(task, limit, "--orphan-timeout")
            : Optional.empty();
    restartPolicy.onContainerLost(task, orphaned.orElse(failure));
  }
}
