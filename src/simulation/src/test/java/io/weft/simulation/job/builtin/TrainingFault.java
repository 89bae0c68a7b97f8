package io.weft.simulation.job.builtin;

import io.weft.simulation.cluster.SimulatedNetwork;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.fault.Fault;
import io.weft.simulation.fault.Victims;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;

/** The faults of a job that has servers and checkpoints. */
public enum TrainingFault implements Fault {
  SERVER_DIES(pick -> pick.process(SimulatedServer.class, SimulatedTask::crash)),
  WORKER_DIES_WHILE_SENDING(pick -> pick.whileSending(SimulatedWorker.class, SimulatedTask::crash)),
  WORKER_FREEZES_WHILE_SENDING(pick -> pick.whileSending(SimulatedWorker.class, pick::freeze)),
  LINK_IS_BLOCKED(TrainingFault::block),
  CHECKPOINT_IS_DAMAGED(pick -> pick.checkpoint(SERVER_DIES));

  /** A blocked link is noticed after 8 s, and a lone worker is moved before its server is. */
  private static final long TIME_TO_MOVE = 15_000;

  private final Predicate<Victims> strike;

  TrainingFault(Predicate<Victims> strike) {
    this.strike = strike;
  }

  @Override
  public boolean strike(Victims victims) {
    return strike.test(victims);
  }

  /** Often for long enough that a task is moved. Sometimes no node at all reaches the server. */
  private static boolean block(Victims pick) {
    Random random = pick.cluster.random;
    SimulatedNetwork.Drop drop =
        SimulatedNetwork.Drop.values()[random.nextInt(SimulatedNetwork.Drop.values().length)];
    long time = 2 * pick.duration();
    List<SimulatedWorker> workers = pick.cluster.living(SimulatedWorker.class);
    return !workers.isEmpty()
        && pick.process(
            SimulatedServer.class,
            server -> {
              if (random.nextInt(3) == 0) {
                pick.cluster.nodes.forEach(
                    node -> pick.faults.block(node, server.node, drop, TIME_TO_MOVE + time));
              } else {
                pick.anyOf(
                    workers, worker -> pick.faults.block(worker.node, server.node, drop, time));
              }
            });
  }
}
