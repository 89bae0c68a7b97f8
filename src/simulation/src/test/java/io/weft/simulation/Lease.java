package io.weft.simulation;

import io.weft.core.control.Role;

/** A container, as YARN knows it. */
final class Lease {
  final String id;
  final Role role;
  final Node node;

  /** Null until the container is launched. */
  Agent agent;

  /** Whether YARN has said that it wants the container back. */
  boolean wantedBack;

  Lease(String id, Role role, Node node) {
    this.id = id;
    this.role = role;
    this.node = node;
  }
}
