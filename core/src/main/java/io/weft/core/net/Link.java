package io.weft.core.net;

import io.netty.buffer.ByteBuf;

/** One end of a connection. Frames arrive whole and in order, or the link closes. */
public interface Link {
  /** An empty frame to fill and {@link #send}. */
  ByteBuf frame(int expectedBytes);

  /** Takes the frame over, and never blocks. A frame sent on a closed link is dropped. */
  void send(ByteBuf frame);

  void close();

  /** This end's numeric address, once the link is open. */
  String localAddress();

  /** The same for the other end. */
  String remoteAddress();

  /** Hears of a link's life, always on the thread of the transport that made it. */
  interface Listener {
    /** The other end has proved that it knows the secret; frames may be sent. */
    default void onOpen(Link link) {}

    /** The frame is valid only during the call. */
    void onFrame(Link link, ByteBuf frame);

    /** Bytes of a frame have come, or a part of a large frame has gone out. */
    default void onProgress(Link link) {}

    /** Called once, also for a link that was dialled and never opened. */
    default void onClose(Link link) {}
  }
}
