package io.weft.engine;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.weft.core.net.Address;
import io.weft.core.net.Dialer;
import io.weft.core.net.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Links to one server, in memory. Nothing arrives until {@link #deliver}. */
public final class MemoryLinks implements Dialer {
  private final Queue<Runnable> deliveries = new ArrayDeque<>();
  private final Link.Listener server;
  private final List<End> ends = new ArrayList<>();
  private boolean blocked;

  public MemoryLinks(Link.Listener server) {
    this.server = server;
  }

  @Override
  public Link dial(Address address, Link.Listener listener) {
    End near = new End(listener);
    near.other = new End(server);
    near.other.other = near;
    ends.add(near);
    if (!blocked) {
      deliveries.add(() -> listener.onOpen(near));
    }
    return near;
  }

  /** Loses all that is sent on the present links, and tells neither end. */
  void sever() {
    ends.forEach(end -> end.severed = end.other.severed = true);
  }

  /** Whether new links stay unopened. */
  void block(boolean on) {
    blocked = on;
  }

  public void deliver() {
    deliver(Integer.MAX_VALUE);
  }

  void deliver(int most) {
    for (int i = 0; i < most && !deliveries.isEmpty(); i++) {
      deliveries.remove().run();
    }
  }

  private final class End implements Link {
    private final Link.Listener listener;
    private End other;
    private boolean severed;

    End(Link.Listener listener) {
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
      if (!severed) {
        deliveries.add(() -> other.listener.onFrame(other, frame));
      }
    }

    @Override
    public void close() {
      for (End told : severed ? List.of(this) : List.of(this, other)) {
        deliveries.add(() -> told.listener.onClose(told));
      }
    }
  }
}
