package io.weft.simulation.job.aggregated;

import io.weft.core.control.HeartbeatInterval;
import io.weft.core.net.Address;
import io.weft.engine.boost.BoostingSession;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.builtin.SimulatedWorker;
import java.util.Arrays;
import java.util.List;

/**
 * Stands for the thread on which XGBoost boosts for one worker in one group.
 *
 * <p>It first waits at the tracker for all other ranks. Then each round is some computing and an
 * all-reduce, which ends once every rank has reached it and can be heard. A peer that has gone
 * breaks the group, but only when the reset of its links gets through: a frozen or cut-off peer is
 * waited for. A rank that has left its session still ends its round, as a native call would.
 */
final class SimulatedBoostingThread {
  /** The fact that an all-reduce summed over these rows. */
  record Reduced(SimulatedTracker tracker, List<Long> ids) {}

  private enum State {
    JOINING,
    COMPUTING,
    REDUCING,
    ENDED
  }

  private final SimulatedWorker task;
  private final SimulatedCluster cluster;
  private final SimulatedTracker tracker;
  private final BoostingSession session;
  private final List<Long> ids;
  private TracedBooster booster;
  private State state = State.JOINING;

  /** How many all-reduces it has reached. */
  private int reached;

  SimulatedBoostingThread(
      SimulatedWorker task,
      SimulatedTracker tracker,
      BoostingSession session,
      List<Long> ids,
      TracedBooster start) {
    this.task = task;
    this.cluster = task.cluster;
    this.tracker = tracker;
    this.session = session;
    this.ids = ids;
    this.booster = start;
  }

  /** Finds what no peer announces: a death, a reset, or a link that has come back. */
  void poll() {
    advance();
    if (state != State.ENDED) {
      task.work.after(cluster.config.tick, this::poll);
    }
  }

  private void advance() {
    if (state == State.JOINING) {
      join();
    } else if (state == State.REDUCING) {
      reduce();
    }
  }

  private void join() {
    SimulatedServer server = tracker.server;
    if (!cluster.network.connects(task.node, server.node) || drops(task, tracker.address(), true)) {
      return;
    }
    int rank = session.group().rank();
    if (tracker.ranks[rank] == null && tracker.isRunning() && server.canRun()) {
      tracker.ranks[rank] = this;
      wakePeers();
    }
    if (tracker.isComplete()) {
      compute();
    } else if (!tracker.isRunning()) {
      fail("the tracker has gone");
    }
  }

  private void compute() {
    if (!session.wantsRound()) {
      end();
      return;
    }
    state = State.COMPUTING;
    // A batch's time is that of a lane, which has about four rows.
    long usual = cluster.config.batchTime * task.slowness * (1 + ids.size()) / 5;
    long time = usual + cluster.between(0, usual / 4);
    cluster.lastWorked = Math.max(cluster.lastWorked, cluster.now() + time);
    task.work.after(
        time,
        () -> {
          state = State.REDUCING;
          reached++;
          wakePeers();
          reduce();
        });
  }

  private void reduce() {
    boolean complete = true;
    for (SimulatedBoostingThread peer : tracker.ranks) {
      if (!hears(peer)) {
        complete = false;
      } else if (peer != this
          && (tracker.linksReset || (peer.reached < reached && peer.hasGone()))) {
        fail("a link to another worker was reset");
        return;
      } else {
        complete &= peer.reached >= reached;
      }
    }
    if (complete) {
      onReduced();
    }
  }

  private void onReduced() {
    booster = booster.plus(new TracedBooster.Round(session.round(), tracker.number));
    if (session.group().rank() == 0) {
      cluster.announce(
          new Reduced(
              tracker, Arrays.stream(tracker.ranks).flatMap(peer -> peer.ids.stream()).toList()));
    }
    if (session.onRound(1.0 / booster.rounds().size())) {
      // A booster that is slow to write makes the session send several rounds as one.
      task.work.pause(cluster.random.nextInt(4) == 0 ? cluster.config.batchTime / 3 : 0);
      session.send(booster.toBytes());
    }
    compute();
  }

  private void fail(String why) {
    if (tracker.linksReset
        && SimulatedTracker.resets(cluster) >= SimulatedTracker.MOST_BREAKS - 1) {
      // Before its last try the aggregator pauses on purpose, so that a worker can be moved.
      cluster.faultLog.begin(
          2 * HeartbeatInterval.blockedLinkLimit(task.application.settings).toMillis());
    }
    session.onBroken(why);
    end();
  }

  private void end() {
    state = State.ENDED;
    session.onEnded();
    wakePeers();
  }

  private boolean hasGone() {
    return state == State.ENDED || !task.isAlive();
  }

  /** Of two ranks the lower dials, and the links are opened before the first all-reduce. */
  private boolean hears(SimulatedBoostingThread peer) {
    boolean dials = session.group().rank() < peer.session.group().rank();
    return cluster.network.connects(task.node, peer.task.node)
        && !drops(
            dials ? task : peer.task, (dials ? peer.task : task).monitor.address(), reached == 1);
  }

  private boolean drops(SimulatedTask caller, Address called, boolean opening) {
    return cluster.network.drops(caller.node, called, true, opening)
        || cluster.network.drops(caller.node, called, false, opening);
  }

  private void wakePeers() {
    for (SimulatedBoostingThread peer : tracker.ranks) {
      if (peer != null && peer != this && peer.state != State.COMPUTING) {
        peer.task.work.after(cluster.network.delay(), peer::advance);
      }
    }
  }
}
