package io.weft.simulation.cluster;

/** One machine of the cluster. */
public final class Node {
  public final String name;
  public boolean up = true;

  /** Whether other jobs have taken all of its room. */
  public boolean full;

  /** When the ResourceManager last heard from it. */
  public long lastHeard;

  Node(String name) {
    this.name = name;
  }
}
