package io.weft.am.coordinator.tasks;

import static java.util.Objects.requireNonNull;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.control.Failure;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.control.SilentLink;
import io.weft.core.net.Address;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the links between workers and servers that are blocked, and moves a task to another node.
 *
 * <p>A worker's pulses name the servers that it cannot reach. A server pulses on the thread that
 * serves its links, so one that pulses steadily would answer. Only that part of a silence counts,
 * which leaves out every server that is paused, overloaded or gone.
 *
 * <p>The worker is moved, because that rolls nothing back. The server is moved instead if no worker
 * on another host reaches it, and it is blocked from two hosts or moving a worker has not helped. A
 * move costs the task a restart.
 *
 * <p>XGBoost's workers listen for each other, so each of them counts here as a server to its peers.
 */
public final class BlockedLinks {
  static final String FIREWALL_ADVICE =
      "A firewall between the nodes is a likely cause: give --ports a range that it allows.";

  /**
   * A worker's silent link, as of its last pulse.
   *
   * @param counted how much of the reported silence the server was seen to be well for
   */
  private record Silence(long reported, long counted) {}

  /** What is known of the links to one process of a server. */
  private static final class ServerLinks {
    final Task task;
    final TaskLifecycle.Running process;
    final Address address;
    final Map<Container, Silence> silences = new LinkedHashMap<>();
    final Set<String> blockedHosts = new HashSet<>();
    final Set<String> movedWorkers = new HashSet<>();

    ServerLinks(Task task, TaskLifecycle.Running process, Address address) {
      this.task = task;
      this.process = process;
      this.address = address;
    }

    boolean isRunning() {
      return task.incarnation() == process.incarnation();
    }
  }

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final RestartPolicy restartPolicy;
  private final EventLog eventLog;
  private final Duration limit;

  /** Only servers that some worker has found silent. */
  private final Map<Address, ServerLinks> servers = new LinkedHashMap<>();

  /** The workers of which a silent link has been warned. */
  private final Set<String> warnedOf = new HashSet<>();

  /** The first move since the model last changed. */
  private OptionalLong firstMoveAt = OptionalLong.empty();

  public BlockedLinks(
      CoordinatorContext context,
      TaskRegistry registry,
      RestartPolicy restartPolicy,
      EventLog eventLog) {
    this.context = context;
    this.registry = registry;
    this.restartPolicy = restartPolicy;
    this.eventLog = eventLog;
    limit = HeartbeatInterval.blockedLinkLimit(context.settings());
  }

  public void onApplied() {
    firstMoveAt = OptionalLong.empty();
  }

  public void onWorkerPulse(Task worker, List<SilentLink> links) {
    if (links.isEmpty() && servers.isEmpty()) {
      return;
    }
    Container container = worker.container().orElseThrow();
    Map<ServerLinks, Silence> silences = new HashMap<>();
    for (SilentLink link : links) {
      ServerLinks server = serverAt(link.server());
      if (server != null && link.reachable()) {
        warnOnce(worker, container, server, link);
      } else if (server != null) {
        silences.put(server, count(server, server.silences.get(container), link.millis()));
      }
    }
    servers.values().forEach(server -> server.silences.remove(container));
    silences.forEach((server, silence) -> server.silences.put(container, silence));
  }

  public void reconcile() {
    servers.values().removeIf(server -> !server.isRunning());
    for (ServerLinks server : servers.values()) {
      for (Container container : List.copyOf(server.silences.keySet())) {
        Task worker = registry.in(container.id);
        if (worker == null || container.heartbeat == null || !worker.isRunning()) {
          server.silences.remove(container);
        } else if (server.isRunning()
            && requireNonNull(server.silences.get(container)).counted() >= limit.toMillis()) {
          onBlocked(worker, container, server);
        }
      }
    }
  }

  private @Nullable ServerLinks serverAt(Address address) {
    for (Task task : registry.all()) {
      if (task.lifecycle instanceof TaskLifecycle.Running process
          && address.equals(addressOf(task, process.container()))) {
        return servers.compute(
            address,
            (same, known) ->
                known != null && known.isRunning()
                    ? known
                    : new ServerLinks(task, process, address));
      }
    }
    return null;
  }

  private static @Nullable Address addressOf(Task task, Container container) {
    if (task.serverState() != null) {
      return task.serverAddress();
    }
    return container.heartbeat == null ? null : container.heartbeat.address();
  }

  /** A report that a stuck worker only repeats adds nothing. */
  private Silence count(ServerLinks server, @Nullable Silence before, long reported) {
    long now = context.now();
    long counted =
        before == null || reported < before.reported()
            ? reported
            : before.counted() + reported - before.reported();
    return new Silence(reported, Math.min(counted, server.process.container().steadyFor(now)));
  }

  private void warnOnce(Task worker, Container container, ServerLinks server, SilentLink link) {
    if (warnedOf.add(worker.name)) {
      eventLog.note(
          JobEvent.Type.WARNING,
          worker.name,
          "The link from %s on %s to %s at %s has been silent for %s, though new connections open. The worker dials again if that lasts."
              .formatted(
                  worker.name,
                  container.host(),
                  server.task.name,
                  server.address,
                  HumanReadable.time(Duration.ofMillis(link.millis()))));
    }
  }

  private void onBlocked(Task worker, Container container, ServerLinks server) {
    server.silences.keySet().forEach(silent -> server.blockedHosts.add(silent.host()));
    boolean movedBefore = !server.movedWorkers.add(worker.name);
    String fromWorker = "could not reach %s at %s".formatted(server.task.name, server.address);
    String both = " for %s, though both were alive".formatted(HumanReadable.time(limit));
    Duration deadline = context.settings().get(Options.START_TIMEOUT);
    firstMoveAt = OptionalLong.of(firstMoveAt.orElse(context.now()));
    if (context.hasPassed(deadline, firstMoveAt.getAsLong())) {
      context.fail(
          "%s on %s %s%s, and moving tasks has not helped in %s (--start-timeout). %s"
              .formatted(
                  worker.name,
                  container.host(),
                  fromWorker,
                  both,
                  HumanReadable.time(deadline),
                  FIREWALL_ADVICE));
    } else if ((movedBefore || server.blockedHosts.size() > 1) && !isReachedFromAfar(server)) {
      move(
          server.task,
          "could not be reached on port %s by %s on %s%s, and no worker on another host reaches it"
              .formatted(server.address.port(), worker.name, container.host(), both));
    } else {
      move(worker, fromWorker + both);
    }
  }

  private boolean isReachedFromAfar(ServerLinks server) {
    return registry.running(Role.WORKER).stream()
        .flatMap(worker -> worker.container().stream())
        .anyMatch(
            container ->
                !container.host().equals(server.address.host())
                    && !server.blockedHosts.contains(container.host())
                    && hasLinks(container.orders));
  }

  private static boolean hasLinks(Message.@Nullable Orders orders) {
    return orders != null
        && (orders.assignment() instanceof Assignment.Train
            || orders.assignment() instanceof Assignment.Validate);
  }

  private void move(Task task, String cause) {
    if (task.lifecycle instanceof TaskLifecycle.Placed standing) {
      restartPolicy.onFailure(
          task,
          standing,
          new Failure(Failure.Kind.NODE, cause, FIREWALL_ADVICE),
          RestartPolicy.Loss.CONTAINER);
    }
  }
}
