package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Matches the containers of an earlier master to their tasks. A new master has two lists, the
 * snapshot's and YARN's, and they may differ in both directions.
 *
 * <ul>
 *   <li>An <em>unnamed</em> container is in YARN's list alone, since the snapshot is written after
 *       a launch. It is held until its agent says which task it runs. Meanwhile no other container
 *       is asked for.
 *   <li>An <em>unconfirmed</em> container is in the snapshot alone. It has probably ended, but a
 *       ResourceManager that has just restarted may not know of it yet. Only YARN knows whether
 *       such a container may stay or is about to be ended, so its agent's reports are held back
 *       until YARN confirms it.
 * </ul>
 */
final class InheritedContainers {
  private static final Duration CONFIRMATION_WAIT = Duration.ofSeconds(5);

  /** On top of the heartbeat timeout, for an agent to read a new master's address from HDFS. */
  private static final Duration FINDING_TIME = Duration.ofSeconds(20);

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final RestartPolicy restartPolicy;
  private final long began;

  /** The node of each unnamed container, by container id. */
  private final Map<String, String> unnamed;

  private final Set<String> unconfirmed = new HashSet<>();
  private final Map<String, Message.AgentReport> heldReports = new HashMap<>();

  /** {@code kept} is YARN's list: each container with its node. */
  InheritedContainers(
      CoordinatorContext context,
      TaskRegistry registry,
      RestartPolicy restartPolicy,
      MasterSnapshot snapshot,
      Map<String, String> kept) {
    this.context = context;
    this.registry = registry;
    this.restartPolicy = restartPolicy;
    began = context.now();
    unnamed = new TreeMap<>(kept);
    for (MasterSnapshot.TaskEntry entry : snapshot.tasks()) {
      if (entry.container() != null) {
        Task task = named(entry.role().taskName(entry.index())).orElseThrow();
        expect(task, entry.container(), kept.getOrDefault(entry.container(), "its node"));
        if (unnamed.remove(entry.container()) == null) {
          unconfirmed.add(entry.container());
        }
      }
    }
  }

  /** How long an agent gets to find this master. */
  static Duration rejoinTimeout(CoordinatorContext context) {
    return context.get(Options.HEARTBEAT_TIMEOUT).plus(FINDING_TIME);
  }

  boolean hasUnnamed() {
    return !unnamed.isEmpty();
  }

  /** Whether an agent has yet to find this master, or a server may be in an unnamed container. */
  boolean isRejoining() {
    return registry.all().stream()
            .anyMatch(task -> task.lifecycle instanceof TaskLifecycle.Rejoining)
        || (hasUnnamed()
            && registry.of(Role.SERVER).stream().anyMatch(task -> task.container().isEmpty()));
  }

  /** YARN has found one more container. Returns the report that was held back for it, if any. */
  Optional<Message.AgentReport> onConfirmed(Event.ContainerInherited kept) {
    String container = kept.container();
    Optional<Task> task = registry.in(container);
    if (task.isEmpty()) {
      registry.release(container, "it is an earlier master's, and its task has left it");
    } else if (unconfirmed.remove(container)) {
      expect(task.get(), container, kept.node());
      return Optional.ofNullable(heldReports.remove(container));
    }
    return Optional.empty();
  }

  /**
   * Takes each agent's report before the {@link TaskMonitor} does, and matches an unnamed container
   * to its task. Returns false if the report is held back because its container is unconfirmed.
   */
  boolean admit(Message.AgentReport report) {
    String node = unnamed.remove(report.container());
    Task task = node == null ? null : named(report.task()).orElse(null);
    if (node != null && task != null) {
      // This container is newer than the snapshot, so the one that the snapshot lists for the same
      // task has ended.
      loseIfUnconfirmed(task);
      if (task.lifecycle instanceof TaskLifecycle.Unplaced) {
        expect(task, report.container(), node);
      }
    }
    boolean held =
        unconfirmed.contains(report.container()) && registry.in(report.container()).isPresent();
    if (held) {
      heldReports.put(report.container(), report);
    }
    return !held;
  }

  void onEnded(String container) {
    unnamed.remove(container);
  }

  void reconcile() {
    if (context.hasPassed(rejoinTimeout(context), began)) {
      unnamed.keySet().forEach(id -> registry.release(id, "its agent has not found this master"));
      unnamed.clear();
    }
    if (context.hasPassed(CONFIRMATION_WAIT, began)) {
      registry.all().forEach(this::loseIfUnconfirmed);
      unconfirmed.clear();
    }
  }

  private Optional<Task> named(String name) {
    return registry.all().stream().filter(task -> task.name.equals(name)).findAny();
  }

  private void expect(Task task, String container, String node) {
    registry.place(
        task, new TaskLifecycle.Rejoining(new Container(container, node), context.now()));
  }

  private void loseIfUnconfirmed(Task task) {
    if (task.container().filter(held -> unconfirmed.remove(held.id)).isPresent()) {
      // The cause is unknown, and the last master may have released the container itself. So the
      // loss counts as a preemption, which costs no restart.
      restartPolicy.onContainerLost(
          task, new Failure(Failure.Kind.PREEMPTED, "ended while the job had no master", ""));
    }
  }
}
