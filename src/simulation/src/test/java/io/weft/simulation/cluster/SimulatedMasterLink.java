package io.weft.simulation.cluster;

import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.job.MasterAddress;
import io.weft.core.settings.Options;

/**
 * An agent's link to the newest master, with the rules and times of the real {@code
 * SimulatedMasterLink}.
 */
final class SimulatedMasterLink implements SimulatedSocket.Receiver {
  private static final long REDIAL_PAUSE = 500;
  private static final long DOUBT = 3000;
  private static final long PATIENCE = 30_000;
  private static final long LOOKING_TIME = 500;

  private final SimulatedAgent agent;
  private final SimulatedCluster cluster;
  private final long orphanTimeout;
  private final long heartbeatEvery;
  private MasterAddress address;
  private SimulatedSocket link;
  private boolean open;
  private boolean looking;
  private long lastHeard;
  private long lastSent;
  private long lastDialled;

  SimulatedMasterLink(SimulatedAgent agent, MasterAddress first) {
    this.agent = agent;
    this.cluster = agent.cluster;
    this.address = first;
    orphanTimeout = agent.application.settings.get(Options.ORPHAN_TIMEOUT).toMillis();
    heartbeatEvery = HeartbeatInterval.period(agent.application.settings).toMillis();
    lastHeard = cluster.now();
    lastSent = lastHeard;
    lastDialled = lastHeard - REDIAL_PAUSE;
  }

  int attempt() {
    return address.attempt();
  }

  void send(Message message) {
    if (link != null && open) {
      lastSent = cluster.now();
      link.send(message);
    }
  }

  void onTick() {
    if (hasPassed(orphanTimeout, lastHeard)) {
      agent.exit(0);
      return;
    }
    if (hasPassed(2 * heartbeatEvery, lastSent)) {
      send(new Message.Heartbeat());
    }
    if (hasPassed(DOUBT, lastHeard)) {
      look();
    }
    boolean silent = hasPassed(PATIENCE, lastHeard) && hasPassed(PATIENCE, lastDialled);
    if (silent || (link == null && hasPassed(REDIAL_PAUSE, lastDialled))) {
      dial();
    }
  }

  @Override
  public void onOpen(SimulatedSocket opened) {
    if (opened == link) {
      open = true;
      agent.report();
    }
  }

  @Override
  public void onPayload(SimulatedSocket from, Object message) {
    if (from != link) {
      return;
    }
    lastHeard = cluster.now();
    if (message instanceof Message.Dismissal) {
      agent.exit(0);
    } else {
      agent.onMessage((Message) message);
    }
  }

  @Override
  public void onClose(SimulatedSocket closed) {
    if (closed == link) {
      link = null;
      open = false;
      look();
    }
  }

  private void look() {
    if (!looking) {
      looking = true;
      agent.thread.after(LOOKING_TIME, this::onLooked);
    }
  }

  private void onLooked() {
    looking = false;
    MasterAddress found = cluster.hdfs.announced();
    if (found == null || agent.application.summary() != null) {
      agent.exit(0);
    } else if (found.attempt() > address.attempt()) {
      address = found;
      dial();
    }
  }

  private void dial() {
    SimulatedSocket old = link;
    lastDialled = cluster.now();
    open = false;
    link = SimulatedSocket.dial(agent.thread, address.address(), this);
    if (old != null) {
      old.close();
    }
  }

  private boolean hasPassed(long time, long since) {
    return cluster.now() - since >= time;
  }
}
