package io.weft.core.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a connection's bytes into frames, on its event loop. Netty's own decoder copies a large
 * frame again each time that it outgrows its buffer.
 */
final class FrameDecoder extends ByteToMessageDecoder {
  /** Memory for a large frame is reserved only once this much of it has arrived. */
  private static final int BYTES_BEFORE_RESERVING = 16 << 10;

  private final FrameBuffers buffers;

  /**
   * The buffer of a large frame that has partly arrived, or null. The rest is written straight into
   * it, and its writer index is the number of bytes so far.
   */
  private @Nullable ByteBuf partialFrame;

  private int length;

  FrameDecoder(FrameBuffers buffers) {
    this.buffers = buffers;
  }

  /**
   * An allocator that makes the socket read the rest of a large frame straight into that frame's
   * buffer. It must not be used under TLS, where the socket's bytes are still encrypted.
   */
  // Netty's interface returns the type that it deprecates.
  @SuppressWarnings("deprecation")
  RecvByteBufAllocator inPlace(RecvByteBufAllocator otherwise) {
    return () ->
        new RecvByteBufAllocator.DelegatingHandle(otherwise.newHandle()) {
          @Override
          public ByteBuf allocate(ByteBufAllocator allocator) {
            return partialFrame == null
                ? super.allocate(allocator)
                : partialFrame
                    .retainedSlice(partialFrame.writerIndex(), length - partialFrame.writerIndex())
                    .clear();
          }
        };
  }

  // ByteBuf.equals compares contents.
  @SuppressWarnings("ReferenceEquality")
  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (partialFrame != null) {
      int count = Math.min(in.readableBytes(), length - partialFrame.writerIndex());
      if (in.unwrap() == partialFrame) {
        in.skipBytes(count);
        partialFrame.writerIndex(partialFrame.writerIndex() + count);
      } else {
        partialFrame.writeBytes(in, count);
      }
      if (partialFrame.writerIndex() == length) {
        out.add(partialFrame);
        partialFrame = null;
      }
    } else if (in.readableBytes() >= ChannelLink.LENGTH_BYTES) {
      length = in.getInt(in.readerIndex());
      int arrived = in.readableBytes() - ChannelLink.LENGTH_BYTES;
      if (length < 0 || length > Transport.MAX_FRAME_BYTES - ChannelLink.LENGTH_BYTES) {
        in.skipBytes(in.readableBytes());
        throw new TooLongFrameException();
      }
      if (arrived >= length) {
        out.add(in.skipBytes(ChannelLink.LENGTH_BYTES).readRetainedSlice(length));
      } else if (arrived >= BYTES_BEFORE_RESERVING) {
        partialFrame = buffers.take(length).writeBytes(in.skipBytes(ChannelLink.LENGTH_BYTES));
      }
    }
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) {
    ReferenceCountUtil.release(partialFrame);
    partialFrame = null;
  }
}
