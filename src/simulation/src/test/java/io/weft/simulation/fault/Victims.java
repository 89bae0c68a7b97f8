package io.weft.simulation.fault;

import io.weft.simulation.cluster.Node;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedProcess;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.cluster.YarnContainer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Picks a fault's victim at random. Each pick returns whether there was one. */
public final class Victims {
  public final SimulatedCluster cluster;
  public final SimulatedFaults faults;

  public Victims(SimulatedCluster cluster) {
    this.cluster = cluster;
    this.faults = new SimulatedFaults(cluster);
  }

  /** How long a fault lasts: as often too short for a task to be given up as long enough. */
  public long duration() {
    return cluster.random.nextBoolean() ? cluster.between(50, 2500) : cluster.between(2500, 18_000);
  }

  public void freeze(SimulatedProcess process) {
    faults.freeze(process, duration());
  }

  public <T extends SimulatedProcess> boolean process(Class<T> type, Consumer<T> fault) {
    return anyOf(cluster.living(type), fault);
  }

  /** Strikes a process right after one of its next few frames. */
  public <T extends SimulatedProcess> boolean whileSending(Class<T> type, Consumer<T> fault) {
    return process(
        type,
        victim -> victim.afterSending((int) cluster.between(1, 5), () -> fault.accept(victim)));
  }

  public boolean link(BiConsumer<SimulatedProcess, SimulatedSocket> fault) {
    return anyOf(
        cluster.living(SimulatedProcess.class).stream()
            .filter(process -> !process.sockets.isEmpty())
            .toList(),
        process -> anyOf(process.sockets, socket -> fault.accept(process, socket)));
  }

  public boolean node(Consumer<Node> fault) {
    return anyOf(cluster.nodes.stream().filter(node -> node.up).toList(), fault);
  }

  public boolean container(Consumer<YarnContainer> fault) {
    return anyOf(List.copyOf(cluster.application().containers.values()), fault);
  }

  /**
   * Damages a file of the newest checkpoint. That shows only when it is read, so {@code
   * forcesARead} often strikes too. An only checkpoint is mostly spared, since the job then has
   * none to fall back to.
   */
  public boolean checkpoint(Fault forcesARead) {
    if (cluster.hdfs.checkpoints.size() < (cluster.random.nextInt(8) == 0 ? 1 : 2)) {
      return false;
    }
    StoredCheckpoint newest = cluster.hdfs.newest();
    List<String> files = new ArrayList<>(newest.files.keySet());
    files.add(StoredCheckpoint.MANIFEST);
    anyOf(files, file -> faults.damage(newest, file));
    if (cluster.random.nextInt(4) > 0) {
      forcesARead.strike(this);
    }
    return true;
  }

  /** For a command of the job's owner, which needs a master to hear it. */
  public boolean command(Runnable command) {
    return cluster.status() != null && always(command);
  }

  public boolean always(Runnable fault) {
    fault.run();
    return true;
  }

  public <T> boolean anyOf(List<T> victims, Consumer<T> fault) {
    return !victims.isEmpty()
        && always(() -> fault.accept(victims.get(cluster.random.nextInt(victims.size()))));
  }
}
