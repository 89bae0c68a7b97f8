package io.weft.simulation;

import java.util.ArrayList;
import java.util.List;

/** A process of the operating system: it can be killed, frozen and woken. */
abstract class Program {
  final World world;
  final Application application;
  final Node node;
  final String name;
  final List<Socket> sockets = new ArrayList<>();
  private final List<Strand> strands = new ArrayList<>();
  private boolean alive = true;
  private long frozenUntil;

  Program(Application application, Node node, String name) {
    this.world = application.world;
    this.application = application;
    this.node = node;
    this.name = name;
    world.programs.add(this);
  }

  final Strand newStrand() {
    Strand strand = new Strand(this);
    strands.add(strand);
    return strand;
  }

  final boolean isAlive() {
    return alive;
  }

  final boolean canRun() {
    return alive && world.now() >= frozenUntil;
  }

  final void freeze(long time) {
    log("freezes for " + time);
    frozenUntil = Math.max(frozenUntil, world.now() + time);
    // No thread can count on being the first to wake.
    strands.forEach(strand -> world.scheduler.after(time + world.between(0, 3), strand::drain));
  }

  final void kill() {
    if (alive) {
      log("ends");
      alive = false;
      world.network.stopListening(this);
      List.copyOf(sockets).forEach(Socket::shut);
      onDeath();
    }
  }

  final void log(Object what) {
    world.trace.add(name, what);
  }

  void onDeath() {}

  /** Called when a frame has left for the network. */
  void onSent() {}

  /** Takes what one of its threads threw. Unless a fault explains it, that is a bug. */
  void onThrown(Strand strand, RuntimeException thrown) {
    throw new AssertionError(name + " threw " + thrown, thrown);
  }
}
