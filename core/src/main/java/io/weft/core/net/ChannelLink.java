package io.weft.core.net;

import com.google.common.base.Throwables;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;
import io.netty.channel.SimpleChannelInboundHandler;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A {@link Link} over a Netty channel. Any thread may send; the listener runs on the event loop. It
 * logs the opening of every link between Weft's processes, and its closing with the cause.
 */
// The void promise sends a failed write to exceptionCaught.
@SuppressWarnings("FutureReturnValueIgnored")
final class ChannelLink extends SimpleChannelInboundHandler<ByteBuf> implements Link {
  static final int LENGTH_BYTES = Integer.BYTES;

  /**
   * The listener hears of a frame's progress in being sent only for frames of about this size and
   * larger.
   */
  private static final int LARGE_FRAME_BYTES = 1 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(ChannelLink.class);

  private final FrameBuffers buffers;
  private final Listener listener;
  private final Consumer<Throwable> onCrash;
  private volatile @Nullable Channel channel;
  private volatile String localAddress = "";
  private volatile String remoteAddress = "";
  private volatile String whyClosed = "the other end closed it";
  private int remotePort;

  /** Set by a malformed frame, so that later frames from the same read are not delivered. */
  private boolean malformed;

  private boolean open;

  ChannelLink(FrameBuffers buffers, Listener listener, Consumer<Throwable> onCrash) {
    this.buffers = buffers;
    this.listener = listener;
    this.onCrash = onCrash;
  }

  void attach(Channel attached) {
    channel = attached;
  }

  @Override
  public ByteBuf frame(int expectedBytes) {
    // Room is left for the length, so that a frame is one buffer and one write.
    return buffers.take(LENGTH_BYTES + expectedBytes).writeInt(0);
  }

  @Override
  public void send(ByteBuf frame) {
    frame.setInt(0, frame.readableBytes() - LENGTH_BYTES);
    channel()
        .writeAndFlush(
            frame,
            frame.readableBytes() < LARGE_FRAME_BYTES
                ? channel().voidPromise()
                : channel().newProgressivePromise().addListener(new LargeWrite()));
  }

  @Override
  public void close() {
    closeBecause("this end closed it");
  }

  @Override
  public String localAddress() {
    return localAddress;
  }

  @Override
  public String remoteAddress() {
    return remoteAddress;
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event == Handshake.PASSED) {
      // Keep the addresses now, since Netty may no longer know them once the channel has closed.
      localAddress =
          ((InetSocketAddress) context.channel().localAddress()).getAddress().getHostAddress();
      InetSocketAddress remote = (InetSocketAddress) context.channel().remoteAddress();
      remoteAddress = remote.getAddress().getHostAddress();
      remotePort = remote.getPort();
      open = true;
      LOG.info("Opened a link with {}.", peer());
      call(() -> listener.onOpen(this));
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
    if (!malformed) {
      call(() -> listener.onFrame(this, frame));
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    onProgress();
  }

  @Override
  public void channelUnregistered(ChannelHandlerContext context) {
    if (open) {
      LOG.info("The link with {} is closed: {}.", peer(), whyClosed);
    }
    call(() -> listener.onClose(this));
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    // Netty wraps an OutOfMemoryError that it meets while reading; it is no fault of the link's.
    if (Throwables.getRootCause(cause) instanceof Error error) {
      onCrash.accept(error);
    }
    closeBecause(Throwables.getRootCause(cause).toString());
  }

  private void closeBecause(String reason) {
    if (channel().isOpen()) {
      whyClosed = reason;
    }
    channel().close();
  }

  private String peer() {
    return remoteAddress + ":" + remotePort;
  }

  private void onProgress() {
    if (open) {
      call(() -> listener.onProgress(this));
    }
  }

  private void call(Runnable callback) {
    try {
      callback.run();
    } catch (MalformedFrameException e) {
      LOG.warn("Dropped {}, which sent a malformed frame.", channel().remoteAddress());
      malformed = true;
      close();
    } catch (RuntimeException | Error e) {
      onCrash.accept(e);
      close();
    }
  }

  private Channel channel() {
    return Objects.requireNonNull(channel);
  }

  /** Follows the sending of a large frame. Under TLS, Netty reports only its end. */
  private final class LargeWrite implements ChannelProgressiveFutureListener {
    @Override
    public void operationProgressed(ChannelProgressiveFuture write, long sent, long total) {
      onProgress();
    }

    @Override
    public void operationComplete(ChannelProgressiveFuture write) {
      if (!write.isSuccess() && write.channel().isRegistered()) {
        write.channel().pipeline().fireExceptionCaught(write.cause());
      }
    }
  }
}
