package io.weft.am.coordinator.tasks;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.HumanReadable;
import io.weft.core.control.Failure;
import io.weft.core.net.Address;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells of containers that YARN has granted and whose agents have never reached the master. */
public final class Registrations {
  /** Most agents have registered long before this. */
  private static final Duration USUAL_TIME = Duration.ofSeconds(30);

  private static final int MOST_NAMED = 5;

  private final CoordinatorContext context;
  private final TaskRegistry registry;

  /** The tasks whose last container was given up unheard, each with that container's host. */
  private final Map<Task, String> unheard = new HashMap<>();

  private @Nullable Address master;

  public Registrations(CoordinatorContext context, TaskRegistry registry) {
    this.context = context;
    this.registry = registry;
  }

  public void onListening(Address address) {
    master = address;
  }

  void onRegistered(Task task) {
    unheard.remove(task);
  }

  /** Notes that a container is given up unheard, and returns the failure. */
  Failure onOverdue(Task task, Container container, Duration limit, String flag) {
    unheard.put(task, container.host());
    return new Failure(
        Failure.Kind.CRASH,
        "did not register within %s (%s)".formatted(HumanReadable.time(limit), flag),
        "Its agent never reached %s. %s".formatted(master(), advice()));
  }

  /** Null unless a task is missing because its containers are not heard from. */
  @Nullable String describe() {
    List<String> hosts =
        registry.all().stream().flatMap(task -> hostOf(task).stream()).distinct().sorted().toList();
    if (hosts.isEmpty()) {
      return null;
    }
    int unnamed = hosts.size() - MOST_NAMED;
    return "YARN granted containers on %s%s, but they have not reached %s. %s"
        .formatted(
            String.join(", ", hosts.stream().limit(MOST_NAMED).toList()),
            unnamed > 0 ? " and " + HumanReadable.count(unnamed, "other node") : "",
            master(),
            advice());
  }

  private Optional<String> hostOf(Task task) {
    return task.lifecycle instanceof TaskLifecycle.Launching launching
            && context.hasPassed(USUAL_TIME, launching.since())
        ? Optional.of(launching.container().host())
        : Optional.ofNullable(unheard.get(task));
  }

  private String master() {
    return master == null ? "the master" : "the master at " + master;
  }

  private static String advice() {
    return BlockedLinks.FIREWALL_ADVICE
        + " If the node is only slow to fetch the job's files, raise --start-timeout.";
  }
}
