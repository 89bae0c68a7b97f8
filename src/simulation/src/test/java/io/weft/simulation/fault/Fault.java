package io.weft.simulation.fault;

/** A kind of fault in a random history. It picks its own victim, and may find none. */
public interface Fault {
  String name();

  /** Returns whether there was anything to strike. */
  boolean strike(Victims victims);
}
