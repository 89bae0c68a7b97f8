package io.weft.simulation.fault;

import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Role;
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

/** What can be done to a cluster. Each fault records the harm that it does. */
public final class SimulatedFaults {
  /** How long an agent takes to dial again and be heard. */
  private static final long REDIAL_TIME = 1500;

  private final SimulatedCluster cluster;

  public SimulatedFaults(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  public void killContainer(SimulatedAgent agent) {
    cluster.faultLog.onHarmed(agent.task);
    agent.kill();
  }

  public void killMaster(SimulatedMaster master) {
    cluster.faultLog.begin(0);
    master.kill();
  }

  /** Its peers hear nothing until it is back. */
  public void killNode(Node node, long downFor) {
    note(node.name + " goes down for " + downFor);
    node.up = false;
    cluster.faultLog.begin(downFor, container -> container.node == node);
    for (SimulatedProcess process : cluster.living(SimulatedProcess.class)) {
      if (process.node == node && process instanceof SimulatedAgent agent) {
        killContainer(agent);
      } else if (process.node == node) {
        process.kill();
      }
    }
    cluster.scheduler.after(
        downFor,
        () -> {
          node.up = true;
          cluster.network.onMended();
        });
  }

  /** A frozen master is no reason to give a task up. */
  public void freeze(SimulatedProcess process, long time) {
    cluster.faultLog.begin(time, container -> belongsTo(process, container));
    process.freeze(time);
  }

  void freezeContainer(SimulatedAgent agent, long time) {
    freeze(agent, time);
    if (agent.process() != null) {
      agent.process().freeze(time);
    }
  }

  public void freezeNode(Node node, long time) {
    isolate(node, time);
    cluster.living(SimulatedProcess.class).stream()
        .filter(process -> process.node == node)
        .forEach(process -> process.freeze(time));
  }

  /** Cuts a node off from all others, and from the ResourceManager. */
  void isolate(Node node, long time) {
    note(node.name + " is cut off for " + time);
    cluster.faultLog.begin(time, container -> container.node == node || hasHadMaster(node));
    cluster.network.partition(node, null, time);
  }

  void partition(Node one, Node other, long time) {
    note(one.name + " cannot reach " + other.name + " for " + time);
    cluster.faultLog.begin(
        time, container -> needs(container, one, other) || needs(container, other, one));
    cluster.network.partition(one, other, time);
  }

  /** A firewall keeps one node's workers from another's servers. */
  public void block(Node workers, Node servers, SimulatedNetwork.Drop drop, long time) {
    note("%s drops %s of %s for %s".formatted(servers.name, drop, workers.name, time));
    cluster.faultLog.begin(
        time,
        container ->
            container.node == (container.role == Role.WORKER ? workers : servers)
                || (container.node == servers && cluster.config.job.workersArePeers()));
    cluster.network.block(SimulatedNetwork.Rule.between(workers, servers, drop), time);
  }

  public void lag(SimulatedProcess process, SimulatedSocket socket, long time) {
    note("a link from " + process.name + " lags by " + time);
    disturbLink(process, socket, time);
    socket.lag(time);
  }

  void reset(SimulatedProcess process, SimulatedSocket socket) {
    note("a link of " + process.name + " is reset");
    disturbLink(process, socket, REDIAL_TIME);
    socket.reset();
  }

  /** Only a deadline finds this out: the worker's for a link, or the master's for a task. */
  public void sever(SimulatedProcess process, SimulatedSocket socket) {
    note("a link of " + process.name + " goes dead");
    disturbLink(process, socket, cluster.silenceLimit(Role.SERVER) + REDIAL_TIME);
    socket.sever();
  }

  /** With no notice, the container is taken at once. */
  public void preempt(YarnContainer container, long notice) {
    note(container.id + " is preempted in " + notice);
    cluster.faultLog.begin(notice);
    if (notice == 0) {
      cluster.application().preempt(container);
    } else {
      cluster.application().announcePreemption(container, notice);
    }
  }

  /** Leaves room for this many containers; those that the job holds are not touched. */
  public void crowd(int room, long time) {
    note("the queue has room for " + room + " for " + time);
    cluster.faultLog.begin(time);
    cluster.room = room;
    cluster.scheduler.after(time, () -> cluster.room = Integer.MAX_VALUE);
  }

  public void failWrites(long time, int percent) {
    note(percent + "% of writes fail for " + time);
    cluster.faultLog.begin(time);
    cluster.hdfs.failWrites(time, percent);
  }

  public void damage(StoredCheckpoint checkpoint, String file) {
    note(checkpoint.path + "/" + file + " is damaged");
    checkpoint.damaged.add(file);
  }

  public void slowDown(SimulatedTask worker, int factor, long time) {
    note(worker.name + " is " + factor + " times slower for " + time);
    cluster.faultLog.begin(time);
    worker.slowness = factor;
    cluster.scheduler.after(time, () -> worker.slowness = 1);
  }

  public void scale(int workers) {
    cluster.faultLog.begin(0);
    cluster.faultLog.scaleAsked = true;
    cluster.application().master().post(new Event.ScaleAsked(workers));
  }

  public void stop() {
    cluster.faultLog.begin(0);
    cluster.faultLog.stopAsked = true;
    cluster.application().master().post(new Event.StopAsked());
  }

  private void disturbLink(SimulatedProcess process, SimulatedSocket socket, long time) {
    SimulatedProcess agent = process instanceof SimulatedMaster ? socket.caller() : process;
    cluster.faultLog.begin(time, container -> agent != null && container.agent == agent);
  }

  /** Whether the container is on one node, and has had a master or a peer on the other. */
  private boolean needs(YarnContainer container, Node own, Node other) {
    return container.node == own
        && (hasHadMaster(other)
            || cluster.processes.stream()
                .anyMatch(
                    process ->
                        process.node == other
                            && process instanceof SimulatedAgent peer
                            && (peer.container.role != container.role
                                || cluster.config.job.workersArePeers())));
  }

  private boolean hasHadMaster(Node node) {
    return cluster.application().masters.stream().anyMatch(master -> master.node == node);
  }

  private static boolean belongsTo(SimulatedProcess process, YarnContainer container) {
    return process == container.agent
        || (process instanceof SimulatedTask task && task.agent == container.agent);
  }

  private void note(String what) {
    cluster.trace.add("FAULT", what);
  }
}
