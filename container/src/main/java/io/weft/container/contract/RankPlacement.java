package io.weft.container.contract;

import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Role;
import io.weft.core.job.JobSpec;
import io.weft.core.net.Hosts;
import io.weft.core.settings.Options;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where one container stands in a program's cast.
 *
 * @param index among the containers of its role
 * @param ports reserved for this start. After a restart of this container alone, the cast has older
 *     ones
 */
public record RankPlacement(
    JobSpec job,
    ClusterSpec cluster,
    Role role,
    int index,
    int restarts,
    int gpus,
    Route route,
    List<Integer> ports) {
  /** How many ports each agent reserves. */
  public static final int PORTS = 2;

  ClusterSpec.Peer first(Role ofRole) {
    return cluster.of(ofRole).get(0);
  }

  ClusterSpec.Peer own() {
    return cluster.of(role).get(index);
  }

  boolean isFirst(Role ofRole) {
    return role == ofRole && index == 0;
  }

  /**
   * A container's address for a framework that takes numbers. This node's name will not do for
   * itself, since frameworks pass on the address that they are given or that they connect from.
   */
  String addressOf(ClusterSpec.Peer peer) {
    return peer.host().equals(own().host())
        ? route.address()
        : Hosts.resolve(peer.host()).getHostAddress();
  }

  boolean hasPortRange() {
    return job.settings().find(Options.PORTS).isPresent();
  }

  /**
   * The interface for gloo and NCCL, which any framework may use. Left alone, gloo takes the
   * address that the node's name has on the node, and NCCL the first interface that it finds. A
   * value that the cluster gives its containers stays.
   */
  Map<String, String> interfaceVariables() {
    Map<String, String> variables = new HashMap<>();
    route
        .interfaceName()
        .ifPresent(
            name -> {
              variables.put("GLOO_SOCKET_IFNAME", name);
              // Without the sign NCCL takes the name for a prefix.
              variables.put("NCCL_SOCKET_IFNAME", "=" + name);
            });
    variables.keySet().removeAll(System.getenv().keySet());
    return variables;
  }

  /** The user's command as this container's one process. A server's end decides nothing. */
  Launch launch(Map<String, String> environment) {
    Map<String, String> variables = interfaceVariables();
    variables.putAll(environment);
    return new Launch(
        role == Role.WORKER, index, cluster.of(role).size(), job.command(), variables);
  }
}
