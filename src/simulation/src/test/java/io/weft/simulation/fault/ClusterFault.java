package io.weft.simulation.fault;

import io.weft.simulation.cluster.Node;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedMaster;
import io.weft.simulation.cluster.SimulatedNetwork;
import io.weft.simulation.cluster.SimulatedProcess;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.cluster.YarnContainer;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.builtin.SimulatedWorker;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The kinds of fault in a random history. Each picks its own victim, and may find none. */
public enum ClusterFault {
  WORKER_DIES(cluster -> on(cluster, SimulatedWorker.class, SimulatedTask::crash)),
  SERVER_DIES(cluster -> on(cluster, SimulatedServer.class, SimulatedTask::crash)),
  WORKER_DIES_WHILE_SENDING(cluster -> whileSending(cluster, SimulatedTask::crash)),
  CONTAINER_DIES(cluster -> on(cluster, SimulatedAgent.class, cluster.faults::killContainer)),
  NODE_DIES(cluster -> onNode(cluster, node -> cluster.faults.killNode(node, duration(cluster)))),
  MASTER_DIES(cluster -> on(cluster, SimulatedMaster.class, cluster.faults::killMaster)),
  TASK_FREEZES(cluster -> on(cluster, SimulatedTask.class, task -> freeze(cluster, task))),
  WORKER_FREEZES_WHILE_SENDING(cluster -> whileSending(cluster, worker -> freeze(cluster, worker))),
  AGENT_FREEZES(cluster -> on(cluster, SimulatedAgent.class, agent -> freeze(cluster, agent))),
  CONTAINER_FREEZES(
      cluster ->
          on(
              cluster,
              SimulatedAgent.class,
              agent -> cluster.faults.freezeContainer(agent, duration(cluster)))),
  NODE_FREEZES(
      cluster -> onNode(cluster, node -> cluster.faults.freezeNode(node, duration(cluster)))),
  MASTER_FREEZES(cluster -> on(cluster, SimulatedMaster.class, master -> freeze(cluster, master))),
  LINK_LAGS(
      cluster ->
          onLink(cluster, (process, link) -> cluster.faults.lag(process, link, duration(cluster)))),
  LINK_IS_RESET(cluster -> onLink(cluster, cluster.faults::reset)),
  LINK_GOES_DEAD(cluster -> onLink(cluster, cluster.faults::sever)),
  NODES_ARE_PARTED(
      cluster ->
          onNode(
              cluster,
              one ->
                  onNode(
                      cluster, other -> cluster.faults.partition(one, other, duration(cluster))))),
  LINK_IS_BLOCKED(ClusterFault::block),
  NODE_IS_CUT_OFF(
      cluster -> onNode(cluster, node -> cluster.faults.isolate(node, duration(cluster)))),
  PREEMPTION_WITH_NOTICE(
      cluster ->
          onLease(cluster, container -> cluster.faults.preempt(container, duration(cluster)))),
  PREEMPTION_WITHOUT_NOTICE(
      cluster -> onLease(cluster, container -> cluster.faults.preempt(container, 0))),
  ROOM_IS_SCARCE(
      cluster -> always(() -> cluster.faults.crowd(cluster.random.nextInt(4), duration(cluster)))),
  WRITES_FAIL(
      cluster ->
          always(
              () -> cluster.faults.failWrites(duration(cluster), (int) cluster.between(20, 100)))),
  CHECKPOINT_IS_DAMAGED(ClusterFault::damage),
  WORKER_IS_SLOW(
      cluster ->
          on(
              cluster,
              SimulatedWorker.class,
              worker ->
                  cluster.faults.slowDown(
                      worker, (int) cluster.between(3, 8), 2 * duration(cluster)))),
  OWNER_SCALES(
      cluster ->
          command(
              cluster,
              () ->
                  cluster.faults.scale(
                      (int) cluster.between(1, Math.min(5, cluster.config.job.lanes()))))),
  OWNER_STOPS(cluster -> command(cluster, cluster.faults::stop));

  private final Predicate<SimulatedCluster> strike;

  ClusterFault(Predicate<SimulatedCluster> strike) {
    this.strike = strike;
  }

  /** Returns whether there was anything to strike. */
  public boolean strike(SimulatedCluster cluster) {
    return strike.test(cluster);
  }

  /** As often too short to be given up for as long enough. */
  private static long duration(SimulatedCluster cluster) {
    return cluster.random.nextBoolean() ? cluster.between(50, 2500) : cluster.between(2500, 18_000);
  }

  private static void freeze(SimulatedCluster cluster, SimulatedProcess process) {
    cluster.faults.freeze(process, duration(cluster));
  }

  private static boolean whileSending(SimulatedCluster cluster, Consumer<SimulatedWorker> fault) {
    return on(
        cluster,
        SimulatedWorker.class,
        worker -> worker.afterSending((int) cluster.between(1, 5), () -> fault.accept(worker)));
  }

  /** Often for long enough that a task is moved, and sometimes for every worker. */
  private static boolean block(SimulatedCluster cluster) {
    SimulatedNetwork.Drop drop =
        SimulatedNetwork.Drop.values()[
            cluster.random.nextInt(SimulatedNetwork.Drop.values().length)];
    long time = 2 * duration(cluster);
    List<SimulatedWorker> workers = cluster.living(SimulatedWorker.class);
    return !workers.isEmpty()
        && on(
            cluster,
            SimulatedServer.class,
            server -> {
              Consumer<SimulatedWorker> block =
                  worker -> cluster.faults.block(worker.node, server.node, drop, time);
              if (cluster.random.nextInt(3) == 0) {
                workers.forEach(block);
              } else {
                onAny(cluster, workers, block);
              }
            });
  }

  /** Damage shows only when a checkpoint is read, so a server often dies with it. */
  private static boolean damage(SimulatedCluster cluster) {
    if (cluster.hdfs.checkpoints.isEmpty()) {
      return false;
    }
    StoredCheckpoint newest = cluster.hdfs.newest();
    List<String> files = new ArrayList<>(newest.files.keySet());
    files.add(StoredCheckpoint.MANIFEST);
    onAny(cluster, files, file -> cluster.faults.damage(newest, file));
    if (cluster.random.nextBoolean()) {
      SERVER_DIES.strike(cluster);
    }
    return true;
  }

  private static boolean command(SimulatedCluster cluster, Runnable command) {
    return cluster.status() != null && always(command);
  }

  private static boolean always(Runnable fault) {
    fault.run();
    return true;
  }

  private static boolean onLink(
      SimulatedCluster cluster, BiConsumer<SimulatedProcess, SimulatedSocket> fault) {
    List<SimulatedProcess> linked =
        cluster.living(SimulatedProcess.class).stream()
            .filter(process -> !process.sockets.isEmpty())
            .toList();
    return onAny(
        cluster,
        linked,
        process -> onAny(cluster, process.sockets, socket -> fault.accept(process, socket)));
  }

  private static boolean onNode(SimulatedCluster cluster, Consumer<Node> fault) {
    return onAny(cluster, cluster.nodes.stream().filter(node -> node.up).toList(), fault);
  }

  private static boolean onLease(SimulatedCluster cluster, Consumer<YarnContainer> fault) {
    return onAny(cluster, List.copyOf(cluster.application().containers.values()), fault);
  }

  private static <T extends SimulatedProcess> boolean on(
      SimulatedCluster cluster, Class<T> type, Consumer<T> fault) {
    return onAny(cluster, cluster.living(type), fault);
  }

  private static <T> boolean onAny(SimulatedCluster cluster, List<T> victims, Consumer<T> fault) {
    if (!victims.isEmpty()) {
      fault.accept(victims.get(cluster.random.nextInt(victims.size())));
    }
    return !victims.isEmpty();
  }
}
