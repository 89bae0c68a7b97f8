package io.weft.core.net;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Look-ups of hosts' names and routes, which may block.
 *
 * <p>A node's name leads other nodes to it, as YARN itself needs. On the node itself the name may
 * mean 127.0.1.1, as in Debian's hosts file, or an interface that no other node can reach. Weft
 * therefore gives out names and listens on every interface. Where a library needs a number, a
 * node's own is the local address of a link or a route to another node.
 */
public final class Hosts {
  private static final Logger LOG = LoggerFactory.getLogger(Hosts.class);

  /** A route does not depend on the port, but a socket must be given one. */
  private static final int ANY_PORT = 9;

  private Hosts() {}

  /** The name by which other nodes reach this one. Outside a container there are no others. */
  public static String ownName() {
    return System.getenv().getOrDefault("NM_HOST", "localhost");
  }

  /** Whether only the machine itself reaches it by this name, as on the local cluster. */
  public static boolean isLoopback(String host) {
    return host.equals("localhost") || host.startsWith("127.");
  }

  /** Where to listen on a machine that others reach as {@code host}: loopback, or everywhere. */
  public static String toBind(String host) {
    return isLoopback(host) ? resolve(host).getHostAddress() : "0.0.0.0";
  }

  /** What the name means on this machine. */
  public static InetAddress resolve(String host) {
    try {
      return InetAddress.getByName(host);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether the address is among those that the name has on this machine. */
  public static boolean resolvesTo(String host, InetAddress address) {
    try {
      return List.of(InetAddress.getAllByName(host)).contains(address);
    } catch (UnknownHostException e) {
      return false;
    }
  }

  /** Whether the address is one of this machine's own. */
  public static boolean isLocal(InetAddress address) {
    return address.isLoopbackAddress() || interfaceOf(address).isPresent();
  }

  /** The name of this machine's interface that has the address. */
  public static Optional<String> interfaceOf(InetAddress address) {
    try {
      return Optional.ofNullable(NetworkInterface.getByInetAddress(address))
          .map(NetworkInterface::getName);
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * This machine's address on its route to the first of the hosts that is another machine and has a
   * route. Nothing is sent: connecting a datagram socket only makes the kernel choose the route.
   */
  public static Optional<InetAddress> localAddressTowards(List<String> hosts) {
    for (String host : hosts) {
      try (DatagramSocket socket = new DatagramSocket(null)) {
        InetAddress peer = InetAddress.getByName(host);
        if (!isLocal(peer)) {
          socket.connect(new InetSocketAddress(peer, ANY_PORT));
          return Optional.of(socket.getLocalAddress());
        }
      } catch (IOException e) {
        LOG.warn("This node has no route to {}: {}", host, e.toString());
      }
    }
    return Optional.empty();
  }
}
