package io.weft.am.coordinator.tasks;

import static io.weft.core.HumanReadable.count;
import static io.weft.core.HumanReadable.time;

import com.google.common.collect.Iterables;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.control.Failure;
import io.weft.core.net.Address;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Explains containers that YARN has granted and whose agents have never reached the master. */
final class UnregisteredContainers {
  private static final String ADVICE =
      BlockedLinks.FIREWALL_ADVICE
          + " If the node is only slow to fetch the job's files, raise --start-timeout.";

  /** Most agents have registered long before this. */
  private static final Duration USUAL_TIME = Duration.ofSeconds(30);

  private static final int MOST_NAMED = 5;

  private final CoordinatorContext context;

  /** The tasks whose last container was given up unregistered, each with that container's host. */
  private final Map<Task, String> givenUp = new HashMap<>();

  private String master = "the master";

  UnregisteredContainers(CoordinatorContext context) {
    this.context = context;
  }

  void onListening(Address address) {
    master = "the master at " + address;
  }

  void onRegistered(Task task) {
    givenUp.remove(task);
  }

  /** The failure with which to give a container up, if it has not registered within the limit. */
  Optional<Failure> overdue(Task task, Duration limit, String flag) {
    Optional<String> host = hostIfLate(task, limit);
    if (host.isEmpty()) {
      return Optional.empty();
    }
    givenUp.put(task, host.get());
    String cause = "did not register within %s (%s)".formatted(time(limit), flag);
    String detail = "Its agent never reached %s. %s".formatted(master, ADVICE);
    return Optional.of(new Failure(Failure.Kind.CRASH, cause, detail));
  }

  /** Empty unless a task is missing because its containers do not register. */
  Optional<String> describe(List<Task> tasks) {
    List<String> hosts =
        tasks.stream()
            .flatMap(
                task -> Stream.ofNullable(hostIfLate(task, USUAL_TIME).orElse(givenUp.get(task))))
            .distinct()
            .sorted()
            .toList();
    int unnamed = hosts.size() - MOST_NAMED;
    String named = String.join(", ", Iterables.limit(hosts, MOST_NAMED));
    String others = unnamed > 0 ? " and " + count(unnamed, "other node") : "";
    String text = "YARN granted containers on %s%s, but they have not reached %s. %s";
    return hosts.isEmpty()
        ? Optional.empty()
        : Optional.of(text.formatted(named, others, master, ADVICE));
  }

  private Optional<String> hostIfLate(Task task, Duration limit) {
    return task.lifecycle instanceof TaskLifecycle.Launching launching
            && context.hasPassed(limit, launching.since())
        ? Optional.of(launching.container().host())
        : Optional.empty();
  }
}
