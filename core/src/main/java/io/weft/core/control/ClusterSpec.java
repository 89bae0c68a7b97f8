package io.weft.core.control;

import java.util.List;

/**
 * The tasks that run a user's program together, each in order of rank.
 *
 * @param generation larger for each new cast
 */
public record ClusterSpec(long generation, List<Peer> workers, List<Peer> servers) {
  /** A container, with the free ports that its agent has reserved. */
  public record Peer(String host, List<Integer> ports) {

    public String address(int port) {
      return host + ":" + ports.get(port);
    }
  }

  public List<Peer> of(Role role) {
    return role == Role.SERVER ? servers : workers;
  }
}
