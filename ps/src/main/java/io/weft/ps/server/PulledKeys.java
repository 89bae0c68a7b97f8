package io.weft.ps.server;

import static java.util.Objects.requireNonNull;

import io.weft.core.net.Link;
import io.weft.core.net.MalformedFrameException;
import io.weft.core.task.ObjectPool;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.GroupKeys;
import io.weft.ps.table.Parameters;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * The keys that workers have pulled and not yet pushed, with the rows in which they were found. A
 * worker gives each pull a <em>handle</em>, and its push names that in place of the keys. For the
 * server's thread.
 */
final class PulledKeys {
  private final int handles;
  private final ObjectPool<GroupKeys> pool;
  private final IdentityHashMap<Link, Map<Integer, GroupKeys>> byLink = new IdentityHashMap<>();

  PulledKeys(int groups, int lanes) {
    handles = WireFormat.handlesFor(lanes);
    pool = new ObjectPool<>(() -> new GroupKeys(groups));
  }

  /** An object to read a pull's keys into. */
  GroupKeys spare() {
    return pool.take();
  }

  /** Reads a handle, which may be {@link WireFormat#NO_HANDLE}. */
  int getHandle(ByteBuffer in) {
    int handle = in.getInt();
    MalformedFrameException.require(handle >= WireFormat.NO_HANDLE && handle < handles, "handle");
    return handle;
  }

  /** Takes over the keys of a pull that has been answered. */
  void keep(Link link, int handle, GroupKeys keys) {
    GroupKeys unused =
        handle == WireFormat.NO_HANDLE
            ? keys
            : byLink.computeIfAbsent(link, opened -> new HashMap<>()).put(handle, keys);
    if (unused != null) {
      pool.give(unused);
    }
  }

  /** Gives a gradient the keys that a handle stands for, in exchange for those that it had. */
  void moveTo(Parameters gradient, Link link, int handle) {
    GroupKeys keys = byLink.computeIfAbsent(link, opened -> new HashMap<>()).remove(handle);
    MalformedFrameException.require(keys != null, "handle");
    pool.give(gradient.allKeys());
    gradient.useKeys(requireNonNull(keys));
  }

  void forget(Link link) {
    byLink.remove(link);
  }
}
