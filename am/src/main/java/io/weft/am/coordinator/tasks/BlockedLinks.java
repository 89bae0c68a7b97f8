package io.weft.am.coordinator.tasks;

import static io.weft.core.HumanReadable.time;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.weft.am.coordinator.common.CoordinatorContext;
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
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the links between workers and servers that are blocked, and moves a task to another node.
 *
 * <p>A worker's heartbeats name the servers that it cannot reach. A server sends its heartbeats on
 * the thread that serves its links, so one that sends them steadily would answer. A link's silence
 * therefore counts only while the server's heartbeats are steady. A server that is paused,
 * overloaded or gone is not mistaken for a blocked link.
 *
 * <p>The worker is moved, because that rolls nothing back. The server is moved instead if no worker
 * on another host reaches it, and if also either workers on two hosts are blocked or moving a
 * worker has not helped. A move costs the task a restart.
 *
 * <p>XGBoost's workers listen for each other, so each of them counts here as a server to its peers.
 */
final class BlockedLinks {
  static final String FIREWALL_ADVICE =
      "A firewall between the nodes is a likely cause: give --ports a range that it allows.";

  /**
   * A worker's silent link, as of its last heartbeat.
   *
   * @param counted for how much of the reported silence the server was seen to be well
   */
  private record Silence(long reported, long counted) {}

  /** One process of a server. */
  private record Server(Task task, long incarnation, Address address) {
    boolean isRunning() {
      return task.isRunning(incarnation);
    }
  }

  /** What is known of the links to one {@link Server}. */
  private static final class Links {
    final Map<Container, Silence> silences = new LinkedHashMap<>();
    final Set<String> blockedHosts = new HashSet<>();
    final Set<String> movedWorkers = new HashSet<>();
  }

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final RestartPolicy restartPolicy;
  private final Duration limit;

  /** Only servers that some worker has found silent. */
  private final Map<Server, Links> servers = new LinkedHashMap<>();

  /** The workers that have already caused a warning about a silent link. */
  private final Set<String> warnedWorkers = new HashSet<>();

  /** The time of the first move since the model last changed. */
  private @Nullable Long firstMoveAt;

  BlockedLinks(CoordinatorContext context, TaskRegistry registry, RestartPolicy restartPolicy) {
    this.context = context;
    this.registry = registry;
    this.restartPolicy = restartPolicy;
    limit = HeartbeatInterval.blockedLinkLimit(context.settings());
  }

  /** The servers have applied a batch, so earlier moves have helped. */
  void onApplied() {
    firstMoveAt = null;
  }

  /** Takes the silent links that a worker's heartbeat names. Its other links are well. */
  void onSilentLinks(Task worker, List<SilentLink> silentLinks) {
    Container container = worker.container().orElseThrow();
    Set<Server> silent = new HashSet<>();
    for (SilentLink link : silentLinks) {
      Server server = serverAt(link.server());
      if (server != null && link.reachable() && warnedWorkers.add(worker.name)) {
        warn(worker, container.host(), server, link);
      } else if (server != null && !link.reachable()) {
        silent.add(server);
        Links links = servers.computeIfAbsent(server, unused -> new Links());
        links.silences.compute(container, (same, before) -> count(server, before, link.millis()));
      }
    }
    Maps.filterKeys(servers, server -> !silent.contains(server))
        .values()
        .forEach(links -> links.silences.remove(container));
  }

  void reconcile() {
    servers.keySet().removeIf(server -> !server.isRunning());
    servers.forEach(this::check);
  }

  private void check(Server server, Links links) {
    for (Container container : List.copyOf(links.silences.keySet())) {
      Task worker = registry.in(container.id).orElse(null);
      if (worker == null || container.heartbeat == null || !worker.isRunning()) {
        links.silences.remove(container);
      } else if (server.isRunning()
          && requireNonNull(links.silences.get(container)).counted() >= limit.toMillis()) {
        onBlocked(worker, container.host(), server, links);
      }
    }
  }

  private @Nullable Server serverAt(Address address) {
    for (Task task : registry.all()) {
      Optional<Address> asPeer =
          task.container().map(held -> held.heartbeat).map(Message.TaskHeartbeat::address);
      if (task.isRunning() && task.serverAddress().or(() -> asPeer).equals(Optional.of(address))) {
        return new Server(task, task.incarnation(), address);
      }
    }
    return null;
  }

  /**
   * Adds the silence since the worker's last report, but counts no more than the time for which the
   * server's heartbeats have been steady. A stuck worker that repeats its report adds nothing.
   */
  private Silence count(Server server, @Nullable Silence before, long reported) {
    long counted =
        before == null || reported < before.reported()
            ? reported
            : before.counted() + reported - before.reported();
    long steady = server.task().container().orElseThrow().steadyFor(context.now(), context.wall());
    return new Silence(reported, Math.min(counted, steady));
  }

  private void warn(Task worker, String host, Server server, SilentLink link) {
    String silent = time(Duration.ofMillis(link.millis()));
    String message =
        "The link from %s on %s to %s at %s has been silent for %s, though new connections open. The worker dials again if that lasts."
            .formatted(worker.name, host, server.task().name, server.address(), silent);
    context.events().add(JobEvent.Type.WARNING, worker.name, message);
  }

  private void onBlocked(Task worker, String host, Server server, Links links) {
    links.silences.keySet().forEach(silent -> links.blockedHosts.add(silent.host()));
    boolean movedBefore = !links.movedWorkers.add(worker.name);
    String both = "for %s, though both were alive".formatted(time(limit));
    String cause =
        "could not reach %s at %s %s".formatted(server.task().name, server.address(), both);
    Duration deadline = context.get(Options.START_TIMEOUT);
    firstMoveAt = firstMoveAt == null ? context.now() : firstMoveAt;
    if (context.hasPassed(deadline, firstMoveAt)) {
      context.fail(
          "%s on %s %s, and moving tasks has not helped in %s (--start-timeout). %s",
          worker.name, host, cause, time(deadline), FIREWALL_ADVICE);
    } else if ((movedBefore || links.blockedHosts.size() > 1)
        && !isReachedFromAnotherHost(server, links)) {
      move(
          server.task(),
          "could not be reached on port %s by %s on %s %s, and no worker on another host reaches it"
              .formatted(server.address().port(), worker.name, host, both));
    } else {
      move(worker, cause);
    }
  }

  private boolean isReachedFromAnotherHost(Server server, Links links) {
    return registry.running(Role.WORKER).stream()
        .filter(BlockedLinks::usesServers)
        .map(worker -> worker.container().orElseThrow().host())
        .anyMatch(
            host -> !host.equals(server.address().host()) && !links.blockedHosts.contains(host));
  }

  private static boolean usesServers(Task worker) {
    Assignment assignment = worker.orders().map(Message.Orders::assignment).orElse(null);
    return assignment instanceof Assignment.Train || assignment instanceof Assignment.Validate;
  }

  private void move(Task task, String cause) {
    restartPolicy.onContainerLost(task, new Failure(Failure.Kind.NODE, cause, FIREWALL_ADVICE));
  }
}
