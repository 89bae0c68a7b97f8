package io.weft.ps;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.weft.core.net.Address;
import io.weft.core.net.Dialer;
import io.weft.core.net.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;

/** One worker's links, in memory. Nothing arrives until it is delivered. */
final class MemoryLinks implements Dialer {
  private final List<? extends Link.Listener> servers;
  private final List<End> ends = new ArrayList<>();
  private final Set<Integer> stalled = new HashSet<>();

  /** An address's port is its server's place in the list. */
  MemoryLinks(List<? extends Link.Listener> servers) {
    this.servers = servers;
  }

  @Override
  public Link dial(Address address, Link.Listener listener) {
    End near = new End(address.port(), listener);
    End far = new End(address.port(), servers.get(address.port()));
    near.peer = far;
    far.peer = near;
    for (End end : List.of(far, near)) {
      end.inbox.add(() -> end.listener.onOpen(end));
      ends.add(end);
    }
    return near;
  }

  /** Keeps back all that passes to and from these servers, and no longer any other's. */
  void stall(Integer... indices) {
    stalled.clear();
    stalled.addAll(List.of(indices));
  }

  /** Delivers one event, and says whether there was any. */
  boolean deliverOne() {
    for (End end : ends) {
      if (!stalled.contains(end.server) && !end.inbox.isEmpty()) {
        end.inbox.remove().run();
        return true;
      }
    }
    return false;
  }

  private static final class End implements Link {
    final int server;
    final Link.Listener listener;
    final Queue<Runnable> inbox = new ArrayDeque<>();
    End peer;
    boolean closed;

    End(int server, Link.Listener listener) {
      this.server = server;
      this.listener = listener;
    }

    @Override
    public String localAddress() {
      return "127.0.0.1";
    }

    @Override
    public String remoteAddress() {
      return "127.0.0.1";
    }

    @Override
    public ByteBuf frame(int expectedBytes) {
      return Unpooled.buffer(expectedBytes);
    }

    @Override
    public void send(ByteBuf frame) {
      if (!closed) {
        peer.inbox.add(() -> peer.listener.onFrame(peer, frame));
      }
    }

    @Override
    public void close() {
      if (!closed) {
        for (End end : List.of(this, peer)) {
          end.closed = true;
          end.inbox.add(() -> end.listener.onClose(end));
        }
      }
    }
  }
}
