package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The roles whose containers are larger than any live node. A job that has had such a container, or
 * that was told to wait for nodes, waits as it would for room in its queue. Any other fails at
 * once.
 */
public final class OversizedRequests {
  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final EventLog eventLog;
  private final Map<Role, String> reasons = new EnumMap<>(Role.class);

  public OversizedRequests(CoordinatorContext context, TaskRegistry registry, EventLog eventLog) {
    this.context = context;
    this.registry = registry;
    this.eventLog = eventLog;
  }

  public void onRefused(Role role, String yarnsReason, boolean started) {
    String reason = "No live node is large enough for a %s's container.".formatted(role.word());
    boolean hasFitted =
        started
            || registry.of(role).stream()
                .anyMatch(task -> task.container().isPresent() || task.restarts() > 0);
    if (hasFitted || context.settings().get(Options.WAIT_FOR_NODES)) {
      reasons.put(role, "%s YARN says: %s".formatted(reason, yarnsReason));
      eventLog.note(
          JobEvent.Type.WARNING,
          "%s The job asks again until there is one. YARN says: %s".formatted(reason, yarnsReason));
    } else {
      context.fail(
          "%s Ask for less or, if the cluster adds nodes on demand, use --wait-for-nodes. YARN says: %s"
              .formatted(reason, yarnsReason));
    }
  }

  public void onAccepted(Role role) {
    if (reasons.remove(role) != null) {
      eventLog.note(
          JobEvent.Type.RESCALE,
          "A node is now large enough for a %s's container.".formatted(role.word()));
    }
  }

  /** A sentence for each such role that lacks a container. */
  List<String> describe() {
    return reasons.entrySet().stream()
        .filter(
            entry ->
                registry.of(entry.getKey()).stream()
                    .anyMatch(task -> task.lifecycle instanceof TaskLifecycle.Unplaced))
        .map(Map.Entry::getValue)
        .toList();
  }
}
