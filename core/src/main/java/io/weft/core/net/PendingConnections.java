package io.weft.core.net;

import io.netty.channel.Channel;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Connections that have not earned their keep yet. Each may stay only so long, and past a limit the
 * oldest makes room, so idle ones can neither pile up nor lock others out. On their event loop.
 */
// Nothing waits for a close.
@SuppressWarnings("FutureReturnValueIgnored")
public final class PendingConnections {
  private final int capacity;
  private final Duration stay;
  private final Map<Channel, Future<?>> deadlines = new LinkedHashMap<>();

  public PendingConnections(int capacity, Duration stay) {
    this.capacity = capacity;
    this.stay = stay;
  }

  public void enter(Channel channel) {
    if (deadlines.size() >= capacity) {
      Channel oldest = deadlines.keySet().iterator().next();
      leave(oldest);
      oldest.close();
    }
    Runnable drop = channel::close;
    deadlines.put(
        channel, channel.eventLoop().schedule(drop, stay.toMillis(), TimeUnit.MILLISECONDS));
    channel.closeFuture().addListener(closed -> leave(channel));
  }

  void leave(Channel channel) {
    Future<?> deadline = deadlines.remove(channel);
    if (deadline != null) {
      deadline.cancel(false);
    }
  }
}
