package io.weft.simulation.job.aggregated;

import io.weft.core.net.Address;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.job.builtin.SimulatedServer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Stands for XGBoost's tracker of one group, which lives in the aggregator's process. */
final class SimulatedTracker {
  /**
   * The aggregator gives up once so many groups in a row have broken, with all their workers alive.
   */
  static final int MOST_BREAKS = 5;

  /** Above the ports that the simulated network hands out. */
  private static final int FIRST_PORT = 20_000;

  /** Counts all the groups of a history, from 0. */
  final int number;

  final SimulatedServer server;

  /** By rank; null until that worker has reached the tracker. */
  final SimulatedBoostingThread[] ranks;

  /** Whether a fault has reset the links between the ranks. */
  boolean linksReset;

  private boolean stopped;

  /** Every tracker of a history, in order. */
  private record Registry(List<SimulatedTracker> trackers) {}

  SimulatedTracker(SimulatedServer server, int workers) {
    this.server = server;
    ranks = new SimulatedBoostingThread[workers];
    number = all(server.cluster).size();
    all(server.cluster).add(this);
  }

  static List<SimulatedTracker> all(SimulatedCluster cluster) {
    return cluster.shared(Registry.class, () -> new Registry(new ArrayList<>())).trackers;
  }

  /** How many groups have had their links reset by a fault. */
  static long resets(SimulatedCluster cluster) {
    return all(cluster).stream().filter(tracker -> tracker.linksReset).count();
  }

  static SimulatedTracker of(SimulatedCluster cluster, int number) {
    return all(cluster).get(number);
  }

  static SimulatedTracker at(SimulatedCluster cluster, Address address) {
    return of(cluster, address.port() - FIRST_PORT);
  }

  Address address() {
    return new Address(server.node.name, FIRST_PORT + number);
  }

  boolean isRunning() {
    return !stopped && server.isAlive();
  }

  boolean isComplete() {
    return !Arrays.asList(ranks).contains(null);
  }

  void stop() {
    server.log("stops the tracker of group " + number);
    stopped = true;
  }
}
