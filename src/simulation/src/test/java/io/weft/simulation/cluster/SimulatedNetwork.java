package io.weft.simulation.cluster;

import io.weft.core.net.Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** Who listens where, and which nodes can reach each other. */
public final class SimulatedNetwork {
  private static final int FIRST_MASTER_PORT = 6000;
  private static final int FIRST_SERVER_PORT = 7000;

  /** A listening socket. */
  record Port(SimulatedThread thread, SimulatedSocket.Receiver receiver) {}

  /** A null {@code other} stands for every other node, and the ResourceManager. */
  private record Partition(Node one, Node other) {
    boolean parts(Node a, Node b) {
      return (a == one && (other == null || b == other))
          || (b == one && (other == null || a == other));
    }
  }

  /** Which packets of a connection a firewall drops. */
  public enum Drop {
    TO_LISTENER,
    FROM_LISTENER,
    BOTH_WAYS,
    /** Connections that are already open are left alone. */
    NEW_CONNECTIONS
  }

  /** A firewall's rule for connections from some nodes to some addresses. */
  public record Rule(BiPredicate<Node, Address> matches, Drop drop) {
    /** Between one node's workers and another's servers. The master's ports stay open. */
    public static Rule between(Node workers, Node servers, Drop drop) {
      return new Rule(
          (from, to) -> from == workers && to.host().equals(servers.name) && isServers(to), drop);
    }
  }

  private final SimulatedCluster cluster;
  private final List<Rule> rules = new ArrayList<>();
  private final Map<Address, Port> ports = new HashMap<>();
  private final List<Partition> partitions = new ArrayList<>();
  private final List<Runnable> blocked = new ArrayList<>();

  SimulatedNetwork(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  /** Takes the lowest free port, so that a new process often gets the callers of a dead one. */
  public Address listen(SimulatedThread thread, SimulatedSocket.Receiver receiver) {
    for (int port =
            thread.owner() instanceof SimulatedMaster ? FIRST_MASTER_PORT : FIRST_SERVER_PORT;
        ;
        port++) {
      Address address = new Address(thread.owner().node.name, port);
      if (ports.putIfAbsent(address, new Port(thread, receiver)) == null) {
        return address;
      }
    }
  }

  void stopListening(SimulatedProcess process) {
    ports.values().removeIf(port -> port.thread().owner() == process);
  }

  Port at(Address address) {
    return ports.get(address);
  }

  public void partition(Node one, Node other, long time) {
    Partition partition = new Partition(one, other);
    partitions.add(partition);
    cluster.scheduler.after(
        time,
        () -> {
          partitions.remove(partition);
          onMended();
        });
  }

  static boolean isServers(Address address) {
    return address.port() >= FIRST_SERVER_PORT;
  }

  public void block(Rule rule, long time) {
    rules.add(rule);
    cluster.scheduler.after(
        time,
        () -> {
          rules.remove(rule);
          onMended();
        });
  }

  /** Whether a firewall drops a packet of the connection that {@code caller} made. */
  public boolean drops(Node caller, Address called, boolean toListener, boolean opening) {
    for (Rule rule : rules) {
      boolean dropped =
          switch (rule.drop()) {
            case TO_LISTENER -> toListener;
            case FROM_LISTENER -> !toListener;
            case BOTH_WAYS -> true;
            case NEW_CONNECTIONS -> opening;
          };
      if (dropped && !called.host().equals(caller.name) && rule.matches().test(caller, called)) {
        return true;
      }
    }
    return false;
  }

  public boolean connects(Node a, Node b) {
    if (!a.up || !b.up) {
      return false;
    }
    for (Partition partition : partitions) {
      if (a != b && partition.parts(a, b)) {
        return false;
      }
    }
    return true;
  }

  /** Keeps a delivery until something is mended, as TCP's retransmission would. */
  void retryLater(Runnable delivery) {
    blocked.add(delivery);
  }

  public void onMended() {
    blocked.forEach(delivery -> cluster.scheduler.after(delay(), delivery));
    blocked.clear();
  }

  /** Mostly short, with a tail that lets one link overtake another by whole batches. */
  public long delay() {
    return cluster.between(1, cluster.random.nextInt(8) == 0 ? cluster.config.jitter : 3);
  }
}
