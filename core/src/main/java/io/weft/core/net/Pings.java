package io.weft.core.net;

import io.netty.buffer.ByteBuf;

/**
 * A ping is an empty frame from a worker. Every kind of server answers it at once with another,
 * whatever it is waiting for.
 */
public final class Pings {
  private Pings() {}

  public static void send(Link link) {
    link.send(link.frame(0));
  }

  /** Whether the frame is a ping, or the answer to one. */
  public static boolean isPing(ByteBuf frame) {
    return !frame.isReadable();
  }

  /** Answers the frame if it is a ping, and returns whether it was. */
  public static boolean answer(Link link, ByteBuf frame) {
    if (isPing(frame)) {
      send(link);
    }
    return isPing(frame);
  }
}
