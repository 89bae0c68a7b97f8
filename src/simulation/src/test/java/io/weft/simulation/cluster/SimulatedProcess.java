package io.weft.simulation.cluster;

import java.util.ArrayList;
import java.util.List;

/** A process of the operating system: it can be killed, frozen and woken. */
public abstract class SimulatedProcess {
  public final SimulatedCluster cluster;
  public final YarnApplication application;
  public final Node node;
  public final String name;
  public final List<SimulatedSocket> sockets = new ArrayList<>();
  private final List<SimulatedThread> threads = new ArrayList<>();
  private boolean alive = true;
  private long frozenUntil;
  private int sendsLeft;
  private Runnable faultAfterSend;

  SimulatedProcess(YarnApplication application, Node node, String name) {
    this.cluster = application.cluster;
    this.application = application;
    this.node = node;
    this.name = name;
    cluster.processes.add(this);
  }

  final SimulatedThread newThread() {
    SimulatedThread thread = new SimulatedThread(this);
    threads.add(thread);
    return thread;
  }

  public final boolean isAlive() {
    return alive;
  }

  public final boolean canRun() {
    return alive && cluster.now() >= frozenUntil;
  }

  public final void freeze(long time) {
    log("freezes for " + time);
    frozenUntil = Math.max(frozenUntil, cluster.now() + time);
    // No thread can count on being the first to wake.
    threads.forEach(thread -> cluster.scheduler.after(time + cluster.between(0, 3), thread::drain));
  }

  public final void kill() {
    if (alive) {
      log("ends");
      alive = false;
      cluster.network.stopListening(this);
      List.copyOf(sockets).forEach(SimulatedSocket::shut);
      onDeath();
    }
  }

  public final void log(Object what) {
    cluster.trace.add(name, what);
  }

  void onDeath() {}

  /** Runs {@code fault} right after a later frame, which may be the first of several peers'. */
  public final void afterSending(int frames, Runnable fault) {
    sendsLeft = frames;
    faultAfterSend = fault;
  }

  /** Called when a frame has left for the network. */
  final void onSent() {
    if (--sendsLeft == 0) {
      faultAfterSend.run();
    }
  }

  /** Takes what one of its threads threw. Unless a fault explains it, that is a bug. */
  void onThrown(SimulatedThread thread, RuntimeException thrown) {
    throw new AssertionError(name + " threw " + thrown, thrown);
  }
}
