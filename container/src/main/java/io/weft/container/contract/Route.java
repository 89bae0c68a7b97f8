package io.weft.container.contract;

import io.weft.core.control.ClusterSpec;
import io.weft.core.net.Hosts;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How the other containers of a program reach this one.
 *
 * @param address this node's, as a number
 * @param interfaceName empty if any will do, because the whole program runs on this node
 */
public record Route(String address, Optional<String> interfaceName) {
  /** The names of a program's nodes. */
  public static List<String> hostsOf(ClusterSpec cluster) {
    return Stream.concat(cluster.workers().stream(), cluster.servers().stream())
        .map(ClusterSpec.Peer::host)
        .distinct()
        .toList();
  }

  /** Looks it up for the node whose name is {@code host}, on that node. */
  public static Route find(String host, ClusterSpec cluster) {
    if (Hosts.isLoopback(host)) {
      return new Route(Hosts.toBind(host), Optional.of("lo"));
    }
    // The node's own name comes last. It counts only if it means an address in front of a NAT.
    List<String> hosts =
        hostsOf(cluster).stream().sorted(Comparator.comparing(host::equals)).toList();
    Optional<InetAddress> outward = Hosts.localAddressTowards(hosts);
    return new Route(
        outward.orElseGet(() -> Hosts.resolve(host)).getHostAddress(),
        outward.flatMap(Hosts::interfaceOf));
  }
}
