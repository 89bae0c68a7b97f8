package io.weft.core.net;

import io.netty.buffer.ByteBuf;
import java.net.InetAddress;

/** One end of a connection. Frames arrive whole and in order, or the link closes. */
public interface Link {
  /** An empty frame to fill and {@link #send}. */
  ByteBuf frame(int expectedBytes);

  /** Takes the frame over, and never blocks. A frame sent on a closed link is dropped. */
  void send(ByteBuf frame);

  void close();

  /** This end's address, once the link is open. Loopback for a link that uses no network. */
  default InetAddress localAddress() {
    return InetAddress.getLoopbackAddress();
  }

  /** The same for the other end. */
  default InetAddress remoteAddress() {
    return InetAddress.getLoopbackAddress();
  }

  /** Hears of a link's life, always on the thread of the transport that made it. */
  interface Listener {
    /** The other end has proved that it knows the secret; frames may be sent. */
    default void onOpen(Link link) {}

    /** The frame is valid only during the call. */
    void onFrame(Link link, ByteBuf frame);

    /** Called once, also for a link that was dialled and never opened. */
    default void onClose(Link link) {}
  }
}
