package io.weft.core.control;

import io.weft.core.framework.Peer;
import java.util.List;

/**
 * The tasks that run a user's program together, each in order of rank.
 *
 * @param generation larger for each new start of the whole group
 */
public record ClusterSpec(long generation, List<Peer> workers, List<Peer> servers) {

  public List<Peer> of(Role role) {
    return role == Role.SERVER ? servers : workers;
  }
}
