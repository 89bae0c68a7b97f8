package io.weft.ps.client;

import io.weft.api.Table;
import io.weft.ps.keys.KeyBuckets;
import io.weft.ps.keys.KeyIndex;
import io.weft.ps.keys.Partitions;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.GroupKeys;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.RowArrays;
import io.weft.ps.table.TableGroups;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A worker's keys sorted by server, to copy each server's share to and from a frame. One sort
 * serves a pull, its answer and its push. Reusable.
 */
final class KeyRouting {
  private final List<Table> tables;
  private final int servers;
  private final KeyBuckets[] groups;
  private final int[] groupOf;
  private GroupKeys keys;
  private long clearings;
  private final int[] sizes;

  /** One server's rows of one table, on their way to or from a frame. */
  private float[] share = new float[0];

  KeyRouting(List<Table> tables, int servers) {
    this.tables = tables;
    this.servers = servers;
    TableGroups all = TableGroups.of(tables);
    groups =
        Stream.generate(() -> new KeyBuckets(servers))
            .limit(all.count())
            .toArray(KeyBuckets[]::new);
    groupOf = tables.stream().mapToInt(all::groupOf).toArray();
    keys = new GroupKeys(all.count());
    sizes = new int[all.count()];
  }

  KeyRouting sort(GroupKeys sorted) {
    keys = sorted;
    clearings = sorted.clearings();
    for (int group = 0; group < groups.length; group++) {
      sizes[group] = keys.of(group).size();
      if (servers > 1) {
        groups[group].sort(keys.of(group).view());
      }
    }
    return this;
  }

  /** Whether the keys are still those that were sorted. */
  boolean isCurrent() {
    return keys.clearings() == clearings
        && IntStream.range(0, sizes.length)
            .allMatch(group -> sizes[group] == keys.of(group).size());
  }

  long keyBytes(int server, boolean onlyCounts) {
    long bytes = 0;
    for (int group = 0; group < groups.length; group++) {
      bytes += Integer.BYTES + (onlyCounts ? 0 : (long) count(group, server) * Long.BYTES);
    }
    return bytes;
  }

  long valueBytes(int server) {
    long floats = 0;
    for (int t = 0; t < tables.size(); t++) {
      Table table = tables.get(t);
      floats +=
          table.isSparse()
              ? (long) count(groupOf[t], server) * table.width()
              : Partitions.ofServer(server, servers).denseLength(table.width());
    }
    return floats * Float.BYTES;
  }

  void putKeys(ByteBuffer out, int server, boolean onlyCounts) {
    for (int group = 0; group < groups.length; group++) {
      int count = count(group, server);
      out.putInt(count);
      if (!onlyCounts) {
        putKeys(out.asLongBuffer(), server, group);
        WireFormat.skip(out, count * Long.BYTES);
      }
    }
  }

  void putValues(ByteBuffer out, int server, Parameters source) {
    FloatBuffer floats = out.asFloatBuffer();
    Partitions held = Partitions.ofServer(server, servers);
    for (int t = 0; t < tables.size(); t++) {
      int width = tables.get(t).width();
      int count = count(groupOf[t], server);
      if (!tables.get(t).isSparse()) {
        floats.put(source.values(t), held.denseStart(width), held.denseLength(width));
      } else if (servers == 1) {
        floats.put(source.values(t), 0, count * width);
      } else {
        KeyBuckets sorted = groups[groupOf[t]];
        RowArrays.gather(
            source.values(t),
            sorted.order(),
            sorted.start(server),
            count,
            width,
            share(count * width));
        floats.put(share, 0, count * width);
      }
    }
    WireFormat.skip(out, floats.position() * Float.BYTES);
  }

  void getValues(FloatBuffer in, int server, boolean withDense, Parameters target) {
    Partitions held = Partitions.ofServer(server, servers);
    for (int t = 0; t < tables.size(); t++) {
      int width = tables.get(t).width();
      int count = count(groupOf[t], server);
      if (!tables.get(t).isSparse()) {
        if (withDense) {
          in.get(target.values(t), held.denseStart(width), held.denseLength(width));
        }
      } else if (servers == 1) {
        in.get(target.values(t), 0, count * width);
      } else {
        KeyBuckets sorted = groups[groupOf[t]];
        in.get(share(count * width), 0, count * width);
        RowArrays.scatter(
            share, target.values(t), sorted.order(), sorted.start(server), count, width);
      }
    }
  }

  private void putKeys(LongBuffer out, int server, int group) {
    KeyIndex source = keys.of(group);
    if (servers == 1) {
      out.put(source.view());
      return;
    }
    int[] order = groups[group].order();
    int start = groups[group].start(server);
    for (int i = 0, count = count(group, server); i < count; i++) {
      out.put(i, source.key(order[start + i]));
    }
  }

  private int count(int group, int server) {
    return servers == 1
        ? sizes[group]
        : groups[group].start(server + 1) - groups[group].start(server);
  }

  private float[] share(int floats) {
    if (share.length < floats) {
      share = new float[floats + (floats >> 2)];
    }
    return share;
  }
}
