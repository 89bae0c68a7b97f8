package io.weft.ps.client;

import io.weft.api.Table;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.KeyIndex;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Partitions;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;

/** A worker's keys sorted by server, to copy each server's share to and from a frame. Reusable. */
final class KeyRouting {
  private final List<Table> tables;
  private final int servers;

  /** Server s has the slots {@code order[starts[s]]} up to {@code order[starts[s + 1]]}. */
  private final int[] starts;

  private int[] order = new int[0];
  private int[] owners = new int[0];

  KeyRouting(List<Table> tables, int servers) {
    this.tables = tables;
    this.servers = servers;
    this.starts = new int[servers + 2];
  }

  KeyRouting sort(KeyIndex keys) {
    int count = keys.size();
    if (servers == 1) {
      starts[1] = count;
      return this;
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
    return this;
  }

  long keyBytes(int server) {
    return Integer.BYTES + (long) count(server) * Long.BYTES;
  }

  long valueBytes(int server) {
    long floats = 0;
    for (Table table : tables) {
      floats +=
          table.isSparse()
              ? (long) count(server) * table.width()
              : Partitions.ofServer(server, servers).denseLength(table.width());
    }
    return floats * Float.BYTES;
  }

  void putKeys(ByteBuffer out, int server, KeyIndex keys) {
    out.putInt(count(server));
    if (servers == 1) {
      out.asLongBuffer().put(keys.view());
      WireFormat.skip(out, count(0) * Long.BYTES);
      return;
    }
    for (int i = starts[server]; i < starts[server + 1]; i++) {
      out.putLong(keys.key(order[i]));
    }
  }

  void putValues(ByteBuffer out, int server, Parameters source) {
    FloatBuffer floats = out.asFloatBuffer();
    forEachRun(server, source, floats::put);
    WireFormat.skip(out, floats.position() * Float.BYTES);
  }

  void getValues(ByteBuffer in, int server, Parameters target) {
    forEachRun(server, target, in.asFloatBuffer()::get);
  }

  private interface Run {
    void copy(float[] values, int at, int length);
  }

  private void forEachRun(int server, Parameters parameters, Run run) {
    for (int t = 0; t < tables.size(); t++) {
      int width = tables.get(t).width();
      float[] values = parameters.values(t);
      if (!tables.get(t).isSparse()) {
        Partitions held = Partitions.ofServer(server, servers);
        run.copy(values, held.denseStart(width), held.denseLength(width));
      } else if (servers == 1) {
        run.copy(values, 0, count(0) * width);
      } else {
        for (int i = starts[server]; i < starts[server + 1]; i++) {
          run.copy(values, order[i] * width, width);
        }
      }
    }
  }

  private int count(int server) {
    return starts[server + 1] - starts[server];
  }
}
