package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Asks YARN for containers, and hands the granted ones to tasks. Starting, replacing and growing
 * are all the same thing: a task without a container asks for one.
 *
 * <p>YARN refuses a request that is larger than any live node. A job that has had such a container,
 * or was told to wait for nodes, then waits as it would for room in its queue. Any other fails.
 */
final class ContainerAllocator {
  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final InheritedContainers inherited;
  private final Map<Role, Integer> requested = new EnumMap<>(Role.class);

  /** The roles whose requests are too large, each with the reason in words. */
  private final Map<Role, String> tooLarge = new EnumMap<>(Role.class);

  ContainerAllocator(
      CoordinatorContext context, TaskRegistry registry, InheritedContainers inherited) {
    this.context = context;
    this.registry = registry;
    this.inherited = inherited;
  }

  /** Asks for the containers that are missing, and returns whether any are. */
  boolean request() {
    boolean any = false;
    for (Role role : Role.values()) {
      Integer missing = (int) wanting(role).count();
      if (!missing.equals(requested.put(role, missing))) {
        context.emit(new Action.Request(role, missing));
      }
      any |= missing > 0;
    }
    return any;
  }

  void onGranted(Event.Granted grant) {
    // The grant used a request up, whether or not it is still wanted.
    requested.remove(grant.role());
    Task task = wanting(grant.role()).findFirst().orElse(null);
    if (task == null) {
      registry.release(grant.container(), "no task needs it any more");
      return;
    }
    Container container = new Container(grant.container(), grant.node());
    registry.place(task, new TaskLifecycle.Launching(container, context.now()));
    context.emit(new Action.Launch(container.id, task.name));
  }

  void onTooLarge(Role role, String yarnSays, boolean started) {
    String reason = "No live node is large enough for a %s's container.".formatted(role.word());
    boolean hasFitted =
        started
            || registry.of(role).stream()
                .anyMatch(task -> task.container().isPresent() || task.restarts > 0);
    if (hasFitted || context.settings().get(Options.WAIT_FOR_NODES)) {
      tooLarge.put(role, "%s YARN says: %s".formatted(reason, yarnSays));
      context.warn("%s The job asks again until there is one. YARN says: %s", reason, yarnSays);
    } else {
      context.fail(
          "%s Ask for less or, if the cluster adds nodes on demand, use --wait-for-nodes. YARN"
              + " says: %s",
          reason, yarnSays);
    }
  }

  void onAccepted(Role role) {
    if (tooLarge.remove(role) != null) {
      context.note(
          JobEvent.Type.RESCALE, "A node is now large enough for a %s's container.", role.word());
    }
  }

  /** A sentence for each role that lacks a container because its request is too large. */
  Stream<String> describeTooLarge() {
    return tooLarge.keySet().stream()
        .filter(
            role ->
                registry.of(role).stream()
                    .anyMatch(task -> task.lifecycle instanceof TaskLifecycle.Unplaced))
        .map(tooLarge::get);
  }

  private Stream<Task> wanting(Role role) {
    return inherited.hasUnnamed()
        ? Stream.empty()
        : registry.of(role).stream().filter(task -> task.isDueForContainer(context.now()));
  }
}
