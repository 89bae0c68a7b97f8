package io.weft.core.net;

import io.netty.channel.Channel;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Connections that have not yet proved that they may be served: by knowing the job's secret or, at
 * the web port, by sending a request. Each is closed after a deadline, and when there are too many
 * the oldest is closed. So idle connections can neither pile up nor lock others out. It is called
 * on their event loop.
 */
// Nothing waits for a close.
@SuppressWarnings("FutureReturnValueIgnored")
public final class PendingConnections {
  private final int capacity;
  private final Duration deadline;
  private final Map<Channel, Future<?>> deadlines = new LinkedHashMap<>();

  public PendingConnections(int capacity, Duration deadline) {
    this.capacity = capacity;
    this.deadline = deadline;
  }

  public void enter(Channel channel) {
    if (deadlines.size() >= capacity) {
      Channel oldest = deadlines.keySet().iterator().next();
      leave(oldest);
      oldest.close();
    }
    Runnable drop = channel::close;
    deadlines.put(
        channel, channel.eventLoop().schedule(drop, deadline.toMillis(), TimeUnit.MILLISECONDS));
    channel.closeFuture().addListener(closed -> leave(channel));
  }

  void leave(Channel channel) {
    Future<?> timer = deadlines.remove(channel);
    if (timer != null) {
      timer.cancel(false);
    }
  }
}
