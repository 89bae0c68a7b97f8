package io.weft.simulation;

/** One machine of the cluster. */
final class Node {
  final String name;
  boolean up = true;

  /** Whether other jobs have taken all of its room. */
  boolean full;

  /** When the ResourceManager last heard from it. */
  long lastHeard;

  Node(String name) {
    this.name = name;
  }
}
