package io.weft.engine.boost;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.weft.core.net.Link;

/** A link that drops what is sent on it. */
record MuteLink(String localAddress, String remoteAddress) implements Link {
  @Override
  public ByteBuf frame(int expectedBytes) {
    return Unpooled.buffer(expectedBytes);
  }

  @Override
  public void send(ByteBuf frame) {}

  @Override
  public void close() {}
}
