package io.weft.simulation;

import io.weft.am.coordinator.Event;
import io.weft.core.control.Role;

/** What can be done to a world. Each fault records the harm that it does. */
final class Faults {
  /** How long an agent takes to dial again and be heard. */
  private static final long REDIAL_TIME = 1500;

  private final World world;

  Faults(World world) {
    this.world = world;
  }

  void killContainer(Agent agent) {
    world.troubles.onHarmed(agent.task);
    agent.kill();
  }

  void killMaster(Master master) {
    world.troubles.begin(0);
    master.kill();
  }

  /** Its peers hear nothing until it is back. */
  void killNode(Node node, long downFor) {
    note(node.name + " goes down for " + downFor);
    node.up = false;
    world.troubles.begin(downFor, lease -> lease.node == node);
    for (Program program : world.living(Program.class)) {
      if (program.node == node && program instanceof Agent agent) {
        killContainer(agent);
      } else if (program.node == node) {
        program.kill();
      }
    }
    world.scheduler.after(
        downFor,
        () -> {
          node.up = true;
          world.network.onMended();
        });
  }

  /** A frozen master is no reason to give a task up. */
  void freeze(Program program, long time) {
    world.troubles.begin(time, lease -> belongsTo(program, lease));
    program.freeze(time);
  }

  void freezeContainer(Agent agent, long time) {
    freeze(agent, time);
    if (agent.process() != null) {
      agent.process().freeze(time);
    }
  }

  void freezeNode(Node node, long time) {
    isolate(node, time);
    world.living(Program.class).stream()
        .filter(program -> program.node == node)
        .forEach(program -> program.freeze(time));
  }

  /** Cuts a node off from all others, and from the ResourceManager. */
  void isolate(Node node, long time) {
    note(node.name + " is cut off for " + time);
    world.troubles.begin(time, lease -> lease.node == node || hasHadMaster(node));
    world.network.partition(node, null, time);
  }

  void partition(Node one, Node other, long time) {
    note(one.name + " cannot reach " + other.name + " for " + time);
    world.troubles.begin(time, lease -> needs(lease, one, other) || needs(lease, other, one));
    world.network.partition(one, other, time);
  }

  /** A firewall keeps one node's workers from another's servers. */
  void block(Node workers, Node servers, Network.Drop drop, long time) {
    note("%s drops %s of %s for %s".formatted(servers.name, drop, workers.name, time));
    world.troubles.begin(
        time, lease -> lease.node == (lease.role == Role.WORKER ? workers : servers));
    world.network.block(Network.Rule.between(workers, servers, drop), time);
  }

  void lag(Program program, Socket socket, long time) {
    note("a link from " + program.name + " lags by " + time);
    disturbLink(program, socket, time);
    socket.lag(time);
  }

  void reset(Program program, Socket socket) {
    note("a link of " + program.name + " is reset");
    disturbLink(program, socket, REDIAL_TIME);
    socket.reset();
  }

  /** Only a deadline finds this out: the worker's for a link, or the master's for a task. */
  void sever(Program program, Socket socket) {
    note("a link of " + program.name + " goes dead");
    disturbLink(program, socket, world.silenceLimit(Role.SERVER) + REDIAL_TIME);
    socket.sever();
  }

  /** With no notice, the container is taken at once. */
  void preempt(Lease lease, long notice) {
    note(lease.id + " is preempted in " + notice);
    world.troubles.begin(notice);
    if (notice == 0) {
      world.application().preempt(lease);
    } else {
      world.application().announcePreemption(lease, notice);
    }
  }

  /** Leaves room for this many containers; those that the job holds are not touched. */
  void crowd(int room, long time) {
    note("the queue has room for " + room + " for " + time);
    world.troubles.begin(time);
    world.room = room;
    world.scheduler.after(time, () -> world.room = Integer.MAX_VALUE);
  }

  void failWrites(long time, int percent) {
    note(percent + "% of writes fail for " + time);
    world.troubles.begin(time);
    world.hdfs.failWrites(time, percent);
  }

  void damage(StoredCheckpoint checkpoint, String file) {
    note(checkpoint.path + "/" + file + " is damaged");
    checkpoint.damaged.add(file);
  }

  void slowDown(WorkerProgram worker, int factor, long time) {
    note(worker.name + " is " + factor + " times slower for " + time);
    world.troubles.begin(time);
    worker.slowness = factor;
    world.scheduler.after(time, () -> worker.slowness = 1);
  }

  void scale(int workers) {
    world.troubles.begin(0);
    world.troubles.scaleAsked = true;
    world.application().master().post(new Event.ScaleAsked(workers));
  }

  void stop() {
    world.troubles.begin(0);
    world.troubles.stopAsked = true;
    world.application().master().post(new Event.StopAsked());
  }

  private void disturbLink(Program program, Socket socket, long time) {
    Program agent = program instanceof Master ? socket.caller() : program;
    world.troubles.begin(time, lease -> agent != null && lease.agent == agent);
  }

  /** Whether the container is on one node, and has had a master or a peer on the other. */
  private boolean needs(Lease lease, Node own, Node other) {
    return lease.node == own
        && (hasHadMaster(other)
            || world.programs.stream()
                .anyMatch(
                    program ->
                        program.node == other
                            && program instanceof Agent peer
                            && peer.lease.role != lease.role));
  }

  private boolean hasHadMaster(Node node) {
    return world.application().masters.stream().anyMatch(master -> master.node == node);
  }

  private static boolean belongsTo(Program program, Lease lease) {
    return program == lease.agent
        || (program instanceof TaskProgram task && task.agent == lease.agent);
  }

  private void note(String what) {
    world.trace.add("FAULT", what);
  }
}
