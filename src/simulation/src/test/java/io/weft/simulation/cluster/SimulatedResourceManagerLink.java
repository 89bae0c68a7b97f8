package io.weft.simulation.cluster;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A master's calls to YARN, as the real {@code ResourceManagerLink} and {@code ContainerLauncher}
 * make them.
 */
public final class SimulatedResourceManagerLink {
  private final SimulatedMaster master;
  private final SimulatedCluster cluster;
  private final SimulatedThread thread;
  private final Map<Role, Integer> outstanding = new EnumMap<>(Role.class);
  private final Map<Role, Integer> changed = new EnumMap<>(Role.class);
  private final List<String> released = new ArrayList<>();
  private final Set<String> held = new HashSet<>();
  private final Map<String, String> late = new TreeMap<>();
  private Set<String> inherited = Set.of();
  private final List<Action.Blacklist> blacklist = new ArrayList<>();

  SimulatedResourceManagerLink(SimulatedMaster master) {
    this.master = master;
    this.cluster = master.cluster;
    this.thread = master.newThread();
  }

  /**
   * The containers that the coordinator was given, and has not released or been told the end of.
   */
  public Set<String> held() {
    return held;
  }

  public Set<String> inherited() {
    return inherited;
  }

  Map<String, String> register() {
    Map<String, String> kept = new TreeMap<>(master.application.register());
    inherited = Set.copyOf(kept.keySet());
    held.addAll(inherited);
    if (cluster.config.keepsLate) {
      late.putAll(kept);
      kept.clear();
    }
    return kept;
  }

  void start() {
    thread.every(cluster.config.tick, this::poll);
    late.forEach(
        (container, node) ->
            thread.after(3000, () -> master.post(new Event.ContainerInherited(container, node))));
  }

  void request(Role role, int count) {
    outstanding.put(role, count);
    changed.put(role, count);
  }

  void release(String container) {
    if (held.remove(container)) {
      released.add(container);
    }
  }

  void blacklist(Action.Blacklist change) {
    blacklist.add(change);
  }

  void launch(String id, String task) {
    YarnContainer container = master.application.containers.get(id);
    thread.after(
        cluster.between(5, 200),
        () -> {
          if (container == null || master.application.containers.get(id) != container) {
            return;
          }
          if (cluster.network.connects(master.node, container.node)) {
            container.agent =
                new SimulatedAgent(master.application, container, task, master.address());
            cluster.onAgentStart.accept(container.agent);
          } else {
            Failure failure = new Failure(Failure.Kind.NODE, "could not be launched", "");
            cluster.faultLog.onHarmed(task);
            thread.after(2000, () -> master.post(new Event.ContainerEnded(id, failure)));
          }
        });
  }

  private void poll() {
    if (!cluster.reachesYarn(master.node)) {
      return;
    }
    if (!master.isCurrent()) {
      // YARN's refusal takes a while to come, and meanwhile the master acts as if nothing were
      // wrong.
      thread.pause(cluster.between(0, 3000));
      thread.emit(master::kill);
      return;
    }
    List<Event> news = master.application.allocate(changed, released, blacklist);
    changed.clear();
    released.clear();
    blacklist.clear();
    for (Event event : news) {
      if (event instanceof Event.Granted granted) {
        request(granted.role(), Math.max(0, outstanding.getOrDefault(granted.role(), 0) - 1));
      }
      master.thread.execute(() -> deliver(event));
    }
  }

  private void deliver(Event event) {
    if (event instanceof Event.Granted granted) {
      held.add(granted.container());
    } else if (event instanceof Event.ContainerEnded ended) {
      held.remove(ended.container());
    }
    master.handle(event);
  }
}
