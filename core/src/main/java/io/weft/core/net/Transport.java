package io.weft.core.net;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.RateLimiter;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One thread, and the network links that it serves. Every process of Weft's talks to the others
 * through one or two of these.
 *
 * <p>Listeners, timers and tasks given to {@link #execute} all run on that thread, so the logic
 * that it drives needs no locks, and must not block for long. A listener hears of a link only after
 * the other end has proved that it knows the job's secret. Whatever a listener throws, other than
 * {@link MalformedFrameException}, goes to the crash handler.
 */
// The futures can be ignored, since whatever a task throws goes to onCrash.
@SuppressWarnings("FutureReturnValueIgnored")
public final class Transport implements Dialer, Executor, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);

  /** The largest frame, and so the most that one batch may send to one server. */
  public static final int MAX_FRAME_BYTES = 1 << 30;

  static {
    // A channel's id never leaves its process, so Netty need not search the network interfaces for
    // an address to put in it. The build relocates this key with Netty's classes.
    System.setProperty("io.netty.machineId", "00:00:00:00:00:01");
  }

  private static final int CONNECT_MILLIS = 5000;

  private static final int MOST_HANDSHAKES = 512;
  private static final Duration HANDSHAKE_DEADLINE = Duration.ofSeconds(20);

  private final JobSecret secret;
  private final FrameBuffers buffers = new FrameBuffers();
  private final PendingConnections accepted =
      new PendingConnections(MOST_HANDSHAKES, HANDSHAKE_DEADLINE);

  /** Links that this end dials have the same deadline, but no limit on their number. */
  private final PendingConnections dialled =
      new PendingConnections(Integer.MAX_VALUE, HANDSHAKE_DEADLINE);

  /** Limits the warnings about failures that may come by the thousand to one in ten seconds. */
  private final RateLimiter warnings = RateLimiter.create(0.1);

  /** The TLS context for dialled links (true) and for accepted ones (false). */
  private final Map<Boolean, SslContext> tls = new HashMap<>();

  private final Consumer<Throwable> onCrash;
  private final EventLoopGroup loop;

  /**
   * Starts the thread.
   *
   * @param onCrash hears of anything that a listener or a task throws. It should end the process,
   *     which would otherwise be half alive.
   */
  public Transport(String threadName, JobSecret secret, Consumer<Throwable> onCrash) {
    this.secret = secret;
    this.onCrash = onCrash;
    this.loop = new NioEventLoopGroup(1, new DefaultThreadFactory(threadName, true));
  }

  /** Listens on one of the ports until the transport is closed. */
  public Address listen(Ports ports, Link.Listener listener) throws IOException {
    return ports.listen(loop, preparing(false, () -> new ChannelLink(buffers, listener, onCrash)));
  }

  @Override
  public Link dial(Address address, Link.Listener listener) {
    ChannelLink link = new ChannelLink(buffers, listener, onCrash);
    ChannelFuture connecting =
        new Bootstrap()
            .group(loop)
            .channel(NioSocketChannel.class)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
            .handler(preparing(true, () -> link))
            .connect(address.host(), address.port());
    link.attach(connecting.channel());
    connecting.addListener(
        done -> {
          if (done.cause() != null && warnings.tryAcquire()) {
            LOG.info(
                "Could not connect to {}: {}",
                address,
                Throwables.getRootCause(done.cause()).toString());
          }
        });
    return link;
  }

  @Override
  public void execute(Runnable task) {
    loop.execute(guarded(task));
  }

  /** Runs a task again and again, until the transport is closed. */
  public void every(Duration period, Runnable task) {
    loop.scheduleWithFixedDelay(
        guarded(task), period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
  }

  /**
   * Sends what is queued, closes every link and ends the thread. Not to be called on that thread.
   */
  @Override
  public void close() {
    loop.submit(() -> {}).awaitUninterruptibly(1, TimeUnit.SECONDS);
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
    buffers.close();
  }

  private ChannelInitializer<Channel> preparing(boolean dialing, Supplier<ChannelLink> link) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        prepare(channel, dialing, link.get());
      }
    };
  }

  private void prepare(Channel channel, boolean dialing, ChannelLink link) {
    link.attach(channel);
    channel.config().setOption(ChannelOption.TCP_NODELAY, true);
    channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
    channel.config().setAllocator(PooledByteBufAllocator.DEFAULT);
    FrameDecoder decoder = new FrameDecoder(buffers);
    RecvByteBufAllocator reads = new AdaptiveRecvByteBufAllocator(512, 16 << 10, 256 << 10);
    channel
        .config()
        .setRecvByteBufAllocator(secret.tls().isEmpty() ? decoder.inPlace(reads) : reads);
    unauthenticated(dialing).enter(channel);
    channel
        .pipeline()
        .addLast(
            new Handshake(secret, dialing, warnings, () -> onTrusted(channel, dialing)),
            decoder,
            link);
  }

  /**
   * TLS begins only now, so that a peer without the secret cannot make this thread do the costly
   * cryptography of a TLS handshake.
   */
  private void onTrusted(Channel channel, boolean dialing) {
    unauthenticated(dialing).leave(channel);
    secret
        .tls()
        .ifPresent(
            identity -> {
              SslHandler handler =
                  tls.computeIfAbsent(dialing, identity::context).newHandler(channel.alloc());
              handler.setHandshakeTimeoutMillis(HANDSHAKE_DEADLINE.toMillis());
              channel
                  .pipeline()
                  .addAfter(channel.pipeline().context(Handshake.class).name(), null, handler);
            });
  }

  private PendingConnections unauthenticated(boolean dialing) {
    return dialing ? dialled : accepted;
  }

  private Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        onCrash.accept(e);
      }
    };
  }
}
