package io.weft.core.net;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Look-ups of hosts' names, which may block. */
public final class Hosts {
  private Hosts() {}

  /**
   * A free port for a machine that others reach as {@code host}. If that is {@code localhost} only
   * loopback is bound; otherwise every interface, since a node's name may resolve to different
   * addresses on the node and off it.
   */
  public static InetSocketAddress toBind(String host) {
    return host.equals("localhost") || host.startsWith("127.")
        ? new InetSocketAddress(host, 0)
        : new InetSocketAddress(0);
  }

  /** For libraries that take addresses and not names. */
  public static String numeric(String host) {
    try {
      return InetAddress.getByName(host).getHostAddress();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
