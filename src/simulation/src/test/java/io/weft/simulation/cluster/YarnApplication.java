package io.weft.simulation.cluster;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.core.ExitCodes;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One submission, as the ResourceManager and the NodeManagers run it. */
public final class YarnApplication {
  private static final long HEARTBEAT = 300;
  private static final Failure NODE_LOST =
      new Failure(Failure.Kind.CRASH, "lost its container, or its whole node", "");

  /** A process that its NodeManager will kill, once the order gets through. */
  private record PendingKill(SimulatedProcess process, long notBefore) {}

  final SimulatedCluster cluster;
  public final int number;
  public final Settings settings;
  public final Map<String, YarnContainer> containers = new LinkedHashMap<>();

  /** Every attempt so far. */
  public final List<SimulatedMaster> masters = new ArrayList<>();

  private final Map<Role, Integer> asks = new EnumMap<>(Role.class);
  private final List<Event> pendingEvents = new ArrayList<>();
  private final List<PendingKill> pendingKills = new ArrayList<>();

  /** As in YARN, it outlives an attempt. */
  private final Set<String> blacklist = new HashSet<>();

  private SimulatedMaster current;
  private long lastPolled;
  private int granted;
  private Summary summary;

  YarnApplication(SimulatedCluster cluster, int number, Settings settings) {
    this.cluster = cluster;
    this.number = number;
    this.settings = settings;
    cluster.scheduler.every(HEARTBEAT, this::onHeartbeat);
  }

  /** The attempt that YARN holds to be running; null between two. */
  public SimulatedMaster master() {
    return current;
  }

  /** Null until YARN has recorded the end. */
  public Summary summary() {
    return summary;
  }

  public Set<String> blacklist() {
    return blacklist;
  }

  /** Returns the containers kept from earlier attempts, each with its node. */
  Map<String, String> register() {
    pendingEvents.clear();
    pendingEvents.add(new Event.NodesCounted(cluster.nodes.size()));
    Map<String, String> kept = new LinkedHashMap<>();
    containers.forEach((id, container) -> kept.put(id, container.node.name));
    return kept;
  }

  /** A request replaces the last one, though that may just have been met: hence surplus grants. */
  List<Event> allocate(
      Map<Role, Integer> wanted, List<String> released, List<Action.Blacklist> changes) {
    lastPolled = cluster.now();
    asks.putAll(wanted);
    for (Action.Blacklist change : changes) {
      blacklist.addAll(change.nodes());
      blacklist.removeAll(change.lifted());
    }
    for (String id : released) {
      end(
          containers.get(id),
          new Failure(Failure.Kind.CRASH, "had its container stopped by YARN", ""));
    }
    List<Event> answer = List.copyOf(pendingEvents);
    pendingEvents.clear();
    return answer;
  }

  public void announcePreemption(YarnContainer container, long notice) {
    container.wantedBack = true;
    pendingEvents.add(new Event.PreemptionNoticed(container.id, Duration.ofSeconds(15)));
    cluster.scheduler.after(notice, () -> preempt(container));
  }

  public void preempt(YarnContainer container) {
    container.wantedBack = true;
    end(container, new Failure(Failure.Kind.PREEMPTED, "was preempted by YARN", ""));
  }

  void unregister(Summary result) {
    cluster.trace.add("yarn", result);
    summary = result;
    List.copyOf(containers.values()).forEach(container -> end(container, NODE_LOST));
    orderKill(current);
    current = null;
  }

  private void onHeartbeat() {
    pendingKills.removeIf(this::maybeKill);
    if (summary != null) {
      return;
    }
    for (Node node : cluster.nodes) {
      node.lastHeard = cluster.reachesYarn(node) ? cluster.now() : node.lastHeard;
    }
    for (YarnContainer container : List.copyOf(containers.values())) {
      if (cluster.now() - container.node.lastHeard > cluster.config.expiry) {
        if (container.agent != null) {
          cluster.faultLog.onHarmed(container.agent.task);
        }
        end(container, NODE_LOST);
      } else if (container.agent != null
          && !container.agent.isAlive()
          && cluster.reachesYarn(container.node)) {
        end(
            container,
            new Failure(
                Failure.Kind.CRASH,
                "lost its container, which " + ExitCodes.inWords(container.agent.exitCode()),
                ""));
      }
    }
    if (current == null) {
      pickNode(Set.of()).ifPresent(this::startAttempt);
    } else if (cluster.now() - lastPolled > cluster.config.expiry
        || (!current.isAlive() && cluster.reachesYarn(current.node))) {
      onAttemptFailed();
    } else {
      grant();
    }
  }

  private void startAttempt(Node node) {
    lastPolled = cluster.now();
    current = new SimulatedMaster(this, node, masters.size() + 1);
    masters.add(current);
  }

  private void onAttemptFailed() {
    cluster.trace.add("yarn", "gives up " + current.name);
    if (masters.size() > settings.get(Options.MAX_RESTARTS)) {
      unregister(
          Summary.bare(current.applicationId(), JobState.FAILED, "YARN has no attempt left."));
      cluster.hdfs.sweep(this);
      return;
    }
    orderKill(current);
    current = null;
    asks.clear();
    containers.values().removeIf(container -> container.agent == null);
  }

  private void grant() {
    for (Role role : Role.values()) {
      for (int due = asks.getOrDefault(role, 0);
          due > 0 && containers.size() < cluster.room;
          due--) {
        if (cluster.random.nextInt(100) >= cluster.config.grantsDelayedPercent) {
          pickNode(blacklist).ifPresent(node -> grant(role, node));
        }
      }
    }
  }

  private void grant(Role role, Node node) {
    YarnContainer container = new YarnContainer("container-" + ++granted, role, node);
    containers.put(container.id, container);
    asks.merge(role, -1, Integer::sum);
    pendingEvents.add(new Event.Granted(container.id, node.name, role));
  }

  /** One of the least loaded. */
  private Optional<Node> pickNode(Set<String> avoided) {
    List<Node> open = new ArrayList<>(cluster.nodes);
    Collections.shuffle(open, cluster.random);
    return open.stream()
        .filter(node -> cluster.reachesYarn(node) && !node.full && !avoided.contains(node.name))
        .min(Comparator.comparingLong(this::load));
  }

  private long load(Node node) {
    return containers.values().stream().filter(container -> container.node == node).count()
        + (current != null && current.node == node ? 1 : 0);
  }

  private void end(YarnContainer container, Failure failure) {
    if (container != null && containers.remove(container.id, container)) {
      pendingEvents.add(new Event.ContainerEnded(container.id, failure));
      if (container.agent != null) {
        orderKill(container.agent);
      }
    }
  }

  private void orderKill(SimulatedProcess process) {
    pendingKills.add(new PendingKill(process, cluster.now() + cluster.killDelay()));
  }

  private boolean maybeKill(PendingKill order) {
    if (cluster.now() >= order.notBefore() && cluster.reachesYarn(order.process().node)) {
      order.process().kill();
    }
    return !order.process().isAlive();
  }
}
