package io.weft.ps.client;

import io.weft.ps.table.KeyIndex;
import io.weft.ps.table.Partitions;
import java.util.Arrays;

/** One set of keys, sorted by the server that holds each. Reusable. */
final class ServerOrder {
  private final int servers;

  /** Server s has the slots {@code order[starts[s]]} up to {@code order[starts[s + 1]]}. */
  private final int[] starts;

  private int[] order = new int[0];
  private int[] owners = new int[0];

  ServerOrder(int servers) {
    this.servers = servers;
    this.starts = new int[servers + 2];
  }

  void sort(KeyIndex keys) {
    int count = keys.size();
    if (servers == 1) {
      starts[1] = count;
      return;
    }
    if (order.length < count) {
      order = new int[count + (count >> 2)];
      owners = new int[order.length];
    }
    Arrays.fill(starts, 0);
    for (int slot = 0; slot < count; slot++) {
      owners[slot] = Partitions.serverOf(keys.key(slot), servers);
      starts[owners[slot] + 2]++;
    }
    for (int s = 2; s < starts.length; s++) {
      starts[s] += starts[s - 1];
    }
    for (int slot = 0; slot < count; slot++) {
      order[starts[owners[slot] + 1]++] = slot;
    }
  }

  int count(int server) {
    return starts[server + 1] - starts[server];
  }

  /**
   * The slot of a server's key of this number. With one server the slots keep their order, and this
   * is not used.
   */
  int slot(int server, int number) {
    return order[starts[server] + number];
  }
}
