package io.weft.core.framework;

import java.util.List;

/** One of a program's containers, with the free ports that its agent has reserved. */
public record Peer(String host, List<Integer> ports) {
  /** How many ports each agent reserves. */
  public static final int PORTS = 2;

  /** Such as {@code node7:30001}, for the reserved port with that index. */
  String address(int port) {
    return host + ":" + ports.get(port);
  }
}
