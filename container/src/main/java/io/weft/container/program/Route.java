package io.weft.container.program;

import io.weft.container.host.ContainerEnvironment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.framework.Launch;
import io.weft.core.framework.Peer;
import io.weft.core.framework.RankPlacement;
import io.weft.core.job.JobSpec;
import io.weft.core.net.Hosts;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How the other containers of a program reach this one.
 *
 * @param host this node's name
 * @param address this node's, as a number
 * @param interfaceName empty if any will do, because the whole program runs on this node
 */
record Route(String host, String address, Optional<String> interfaceName)
    implements RankPlacement.Node {
  /** The names of a program's nodes. */
  static List<String> hostsOf(ClusterSpec cluster) {
    return Stream.concat(cluster.workers().stream(), cluster.servers().stream())
        .map(Peer::host)
        .distinct()
        .toList();
  }

  /** Looks it up for the node whose name is {@code host}, on that node. */
  static Route find(String host, ClusterSpec cluster) {
    if (Hosts.isLoopback(host)) {
      return new Route(host, Hosts.toBind(host), Optional.of("lo"));
    }
    // The routes to other nodes are tried first. This node's own name shows a route only if it
    // resolves to an address that is not the node's, as behind a NAT.
    List<String> hosts =
        hostsOf(cluster).stream().sorted(Comparator.comparing(host::equals)).toList();
    Optional<InetAddress> outward = Hosts.localAddressTowards(hosts);
    return new Route(
        host,
        outward.orElseGet(() -> Hosts.resolve(host)).getHostAddress(),
        outward.flatMap(Hosts::interfaceOf));
  }

  /**
   * The interface for gloo and NCCL, which any framework may use. Left alone, gloo takes the
   * address that the node's name has on the node, and NCCL the first interface that it finds. A
   * value that the cluster gives its containers stays.
   */
  private Map<String, String> interfaceVariables() {
    Map<String, String> variables = new HashMap<>();
    interfaceName.ifPresent(
        name -> {
          variables.put("GLOO_SOCKET_IFNAME", name);
          // Without the sign NCCL takes the name for a prefix.
          variables.put("NCCL_SOCKET_IFNAME", "=" + name);
        });
    variables.keySet().removeAll(System.getenv().keySet());
    return variables;
  }

  /** The processes that the job's framework wants in this container, for one start. */
  List<Launch> launches(
      JobSpec job, ClusterSpec cluster, Role role, RunSpec run, int gpus, List<Integer> ports) {
    Settings settings = job.settings();
    RankPlacement.Job asked =
        new RankPlacement.Job(
            job.application(),
            job.command(),
            settings.get(Options.MAX_RESTARTS),
            settings.find(Options.PORTS).isPresent(),
            settings.isExplicitlyAsync());
    RankPlacement placement =
        new RankPlacement(
            asked,
            cluster.workers(),
            cluster.servers(),
            role == Role.SERVER,
            run.rank(),
            run.restarts(),
            gpus,
            ports,
            this);
    return settings.get(Options.FRAMEWORK).launches(placement).stream()
        .map(launch -> launch.with(interfaceVariables()))
        .toList();
  }

  @Override
  public String addressOf(Peer peer) {
    return peer.host().equals(host) ? address : Hosts.resolve(peer.host()).getHostAddress();
  }

  @Override
  public boolean isLoopback() {
    return Hosts.isLoopback(host);
  }

  @Override
  public String bindAddress() {
    return Hosts.toBind(host);
  }

  @Override
  public List<String> java() {
    return ContainerEnvironment.smallJava();
  }
}
