package io.weft.simulation;

import io.weft.am.coordinator.Action;
import io.weft.am.coordinator.Event;
import io.weft.core.ExitCodes;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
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
final class Application {
  private static final long HEARTBEAT = 300;
  private static final Failure NODE_LOST =
      new Failure(Failure.Kind.CRASH, "lost its container, or its whole node", "");

  /** A process that its NodeManager will kill, once the order gets through. */
  private record Doomed(Program program, long notBefore) {}

  final World world;
  final int number;
  final Settings settings;
  final Map<String, Lease> leases = new LinkedHashMap<>();

  /** Every attempt so far. */
  final List<Master> masters = new ArrayList<>();

  private final Map<Role, Integer> asks = new EnumMap<>(Role.class);
  private final List<Event> news = new ArrayList<>();
  private final List<Doomed> doomed = new ArrayList<>();

  /** As in YARN, it outlives an attempt. */
  private final Set<String> blacklist = new HashSet<>();

  private Master current;
  private long lastPolled;
  private int granted;
  private Summary summary;

  Application(World world, int number, Settings settings) {
    this.world = world;
    this.number = number;
    this.settings = settings;
    world.scheduler.every(HEARTBEAT, this::onHeartbeat);
  }

  /** The attempt that YARN holds to be running; null between two. */
  Master master() {
    return current;
  }

  /** Null until YARN has recorded the end. */
  Summary summary() {
    return summary;
  }

  Set<String> blacklist() {
    return blacklist;
  }

  /** Returns the containers kept from earlier attempts, each with its node. */
  Map<String, String> register() {
    news.clear();
    news.add(new Event.NodesCounted(world.nodes.size()));
    Map<String, String> kept = new LinkedHashMap<>();
    leases.forEach((id, lease) -> kept.put(id, lease.node.name));
    return kept;
  }

  /** A request replaces the last one, though that may just have been met: hence surplus grants. */
  List<Event> allocate(
      Map<Role, Integer> wanted, List<String> released, List<Action.Blacklist> changes) {
    lastPolled = world.now();
    asks.putAll(wanted);
    for (Action.Blacklist change : changes) {
      blacklist.addAll(change.nodes());
      blacklist.removeAll(change.lifted());
    }
    for (String id : released) {
      end(leases.get(id), new Failure(Failure.Kind.CRASH, "had its container stopped by YARN", ""));
    }
    List<Event> answer = List.copyOf(news);
    news.clear();
    return answer;
  }

  void announcePreemption(Lease lease, long notice) {
    lease.wantedBack = true;
    news.add(new Event.PreemptionNoticed(lease.id));
    world.scheduler.after(notice, () -> preempt(lease));
  }

  void preempt(Lease lease) {
    lease.wantedBack = true;
    end(lease, new Failure(Failure.Kind.PREEMPTED, "was preempted by YARN", ""));
  }

  void unregister(Summary result) {
    world.trace.add("yarn", result);
    summary = result;
    List.copyOf(leases.values()).forEach(lease -> end(lease, NODE_LOST));
    doom(current);
    current = null;
  }

  private void onHeartbeat() {
    doomed.removeIf(this::maybeKill);
    if (summary != null) {
      return;
    }
    for (Node node : world.nodes) {
      node.lastHeard = world.reachesYarn(node) ? world.now() : node.lastHeard;
    }
    for (Lease lease : List.copyOf(leases.values())) {
      if (world.now() - lease.node.lastHeard > world.plan.expiry) {
        if (lease.agent != null) {
          world.troubles.onHarmed(lease.agent.task);
        }
        end(lease, NODE_LOST);
      } else if (lease.agent != null && !lease.agent.isAlive() && world.reachesYarn(lease.node)) {
        end(
            lease,
            new Failure(
                Failure.Kind.CRASH,
                "lost its container, which " + ExitCodes.inWords(lease.agent.exitCode()),
                ""));
      }
    }
    if (current == null) {
      pickNode(Set.of()).ifPresent(this::startAttempt);
    } else if (world.now() - lastPolled > world.plan.expiry
        || (!current.isAlive() && world.reachesYarn(current.node))) {
      onAttemptFailed();
    } else {
      grant();
    }
  }

  private void startAttempt(Node node) {
    lastPolled = world.now();
    current = new Master(this, node, masters.size() + 1);
    masters.add(current);
  }

  private void onAttemptFailed() {
    world.trace.add("yarn", "gives up " + current.name);
    if (masters.size() > settings.get(Options.MAX_RESTARTS)) {
      unregister(
          Summary.bare(current.applicationId(), JobState.FAILED, "YARN has no attempt left."));
      world.hdfs.sweep(this);
      return;
    }
    doom(current);
    current = null;
    asks.clear();
    leases.values().removeIf(lease -> lease.agent == null);
  }

  private void grant() {
    for (Role role : Role.values()) {
      for (int due = asks.getOrDefault(role, 0); due > 0 && leases.size() < world.room; due--) {
        if (world.random.nextInt(100) >= world.plan.grantsDelayedPercent) {
          pickNode(blacklist).ifPresent(node -> grant(role, node));
        }
      }
    }
  }

  private void grant(Role role, Node node) {
    Lease lease = new Lease("container-" + ++granted, role, node);
    leases.put(lease.id, lease);
    asks.merge(role, -1, Integer::sum);
    news.add(new Event.Granted(lease.id, node.name, role));
  }

  /** One of the least loaded. */
  private Optional<Node> pickNode(Set<String> avoided) {
    List<Node> open = new ArrayList<>(world.nodes);
    Collections.shuffle(open, world.random);
    return open.stream()
        .filter(node -> world.reachesYarn(node) && !node.full && !avoided.contains(node.name))
        .min(Comparator.comparingLong(this::load));
  }

  private long load(Node node) {
    return leases.values().stream().filter(lease -> lease.node == node).count()
        + (current != null && current.node == node ? 1 : 0);
  }

  private void end(Lease lease, Failure failure) {
    if (lease != null && leases.remove(lease.id, lease)) {
      news.add(new Event.ContainerEnded(lease.id, failure));
      if (lease.agent != null) {
        doom(lease.agent);
      }
    }
  }

  private void doom(Program program) {
    doomed.add(new Doomed(program, world.now() + world.killDelay()));
  }

  private boolean maybeKill(Doomed order) {
    if (world.now() >= order.notBefore() && world.reachesYarn(order.program().node)) {
      order.program().kill();
    }
    return !order.program().isAlive();
  }
}
