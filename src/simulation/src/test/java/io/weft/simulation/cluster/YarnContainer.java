package io.weft.simulation.cluster;

import io.weft.core.control.Role;

/** A container, as YARN knows it. */
public final class YarnContainer {
  public final String id;
  public final Role role;
  public final Node node;

  /** Null until the container is launched. */
  public SimulatedAgent agent;

  /** Whether YARN has said that it wants the container back. */
  public boolean wantedBack;

  YarnContainer(String id, Role role, Node node) {
    this.id = id;
    this.role = role;
    this.node = node;
  }
}
