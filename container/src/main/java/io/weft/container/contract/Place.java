package io.weft.container.contract;

import io.weft.core.control.Cast;
import io.weft.core.control.Role;
import io.weft.core.job.JobSpec;
import java.util.Map;

/**
 * Where one container stands in a program's cast.
 *
 * @param index among the containers of its role
 */
public record Place(JobSpec job, Cast cast, Role role, int index, int restarts, int gpus) {
  /** How many ports each agent reserves. */
  public static final int PORTS = 2;

  Cast.Peer first(Role ofRole) {
    return cast.of(ofRole).get(0);
  }

  Cast.Peer own() {
    return cast.of(role).get(index);
  }

  boolean isFirst(Role ofRole) {
    return role == ofRole && index == 0;
  }

  /** On a local cluster, where a framework must not pick another interface by itself. */
  boolean isOnLoopback() {
    return own().host().equals("localhost");
  }

  /** The user's command as this container's one process. A server's end decides nothing. */
  Launch launch(Map<String, String> environment) {
    return new Launch(role == Role.WORKER, index, cast.of(role).size(), job.command(), environment);
  }
}
