package io.weft.simulation;

import io.weft.core.net.Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Who listens where, and which nodes can reach each other. */
final class Network {
  private static final int FIRST_MASTER_PORT = 6000;
  private static final int FIRST_SERVER_PORT = 7000;

  /** A listening socket. */
  record Port(Strand strand, Socket.Receiver receiver) {}

  /** A null {@code other} stands for every other node, and the ResourceManager. */
  private record Partition(Node one, Node other) {
    boolean parts(Node a, Node b) {
      return (a == one && (other == null || b == other))
          || (b == one && (other == null || a == other));
    }
  }

  private final World world;
  private final Map<Address, Port> ports = new HashMap<>();
  private final List<Partition> partitions = new ArrayList<>();
  private final List<Runnable> blocked = new ArrayList<>();

  Network(World world) {
    this.world = world;
  }

  /** Takes the lowest free port, so that a new process often gets the callers of a dead one. */
  Address listen(Strand strand, Socket.Receiver receiver) {
    for (int port = strand.owner() instanceof Master ? FIRST_MASTER_PORT : FIRST_SERVER_PORT;
        ;
        port++) {
      Address address = new Address(strand.owner().node.name, port);
      if (ports.putIfAbsent(address, new Port(strand, receiver)) == null) {
        return address;
      }
    }
  }

  void stopListening(Program program) {
    ports.values().removeIf(port -> port.strand().owner() == program);
  }

  Port at(Address address) {
    return ports.get(address);
  }

  void partition(Node one, Node other, long time) {
    Partition partition = new Partition(one, other);
    partitions.add(partition);
    world.scheduler.after(
        time,
        () -> {
          partitions.remove(partition);
          onMended();
        });
  }

  boolean connects(Node a, Node b) {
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

  void onMended() {
    blocked.forEach(delivery -> world.scheduler.after(delay(), delivery));
    blocked.clear();
  }

  /** Mostly short, with a tail that lets one link overtake another by whole batches. */
  long delay() {
    return world.between(1, world.random.nextInt(8) == 0 ? world.plan.jitter : 3);
  }
}
