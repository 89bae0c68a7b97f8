package io.weft.ps.client;

import io.weft.api.Table;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.KeyIndex;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Partitions;
import io.weft.ps.table.TableGroups;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.stream.Stream;

/** A worker's keys sorted by server, to copy each server's share to and from a frame. Reusable. */
final class KeyRouting {
  private final List<Table> tables;
  private final int servers;

  private final ServerOrder[] groups;
  private final int[] groupOf;

  KeyRouting(List<Table> tables, int servers) {
    this.tables = tables;
    this.servers = servers;
    TableGroups all = TableGroups.of(tables);
    groups =
        Stream.generate(() -> new ServerOrder(servers))
            .limit(all.count())
            .toArray(ServerOrder[]::new);
    groupOf = tables.stream().mapToInt(all::groupOf).toArray();
  }

  KeyRouting sort(Parameters parameters) {
    for (int group = 0; group < groups.length; group++) {
      groups[group].sort(parameters.keys(group));
    }
    return this;
  }

  long keyBytes(int server) {
    long bytes = 0;
    for (ServerOrder group : groups) {
      bytes += Integer.BYTES + (long) group.count(server) * Long.BYTES;
    }
    return bytes;
  }

  long valueBytes(int server) {
    long floats = 0;
    for (int t = 0; t < tables.size(); t++) {
      Table table = tables.get(t);
      floats +=
          table.isSparse()
              ? (long) groups[groupOf[t]].count(server) * table.width()
              : Partitions.ofServer(server, servers).denseLength(table.width());
    }
    return floats * Float.BYTES;
  }

  void putKeys(ByteBuffer out, int server, Parameters source) {
    for (int group = 0; group < groups.length; group++) {
      KeyIndex keys = source.keys(group);
      int count = groups[group].count(server);
      out.putInt(count);
      if (servers == 1) {
        out.asLongBuffer().put(keys.view());
        WireFormat.skip(out, count * Long.BYTES);
      } else {
        for (int i = 0; i < count; i++) {
          out.putLong(keys.key(groups[group].slot(server, i)));
        }
      }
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
      ServerOrder keys = groups[groupOf[t]];
      if (!tables.get(t).isSparse()) {
        Partitions held = Partitions.ofServer(server, servers);
        run.copy(values, held.denseStart(width), held.denseLength(width));
      } else if (servers == 1) {
        run.copy(values, 0, keys.count(0) * width);
      } else {
        for (int i = 0; i < keys.count(server); i++) {
          run.copy(values, keys.slot(server, i) * width, width);
        }
      }
    }
  }
}
