package io.weft.local;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.random.RandomGenerator;

/**
 * Finds loopback ports for daemons that must be told theirs in advance. They lie below the range
 * from which the system picks, so no other daemon is handed one in the meantime. One thread.
 */
final class FreePorts {
  private static final int FIRST = 10_000;
  private static final int COUNT = 6_000;

  private int offset;

  FreePorts(RandomGenerator random) {
    offset = random.nextInt(COUNT);
  }

  int next() throws IOException {
    for (int tried = 0; tried < COUNT; tried++) {
      offset = (offset + 1) % COUNT;
      if (isFree(FIRST + offset)) {
        return FIRST + offset;
      }
    }
    throw new BindException("no loopback port is free from " + FIRST + " to " + (FIRST + COUNT));
  }

  private static boolean isFree(int port) throws IOException {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (BindException e) {
      return false;
    }
  }
}
