package io.weft.core.net;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandler;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.NetUtil;
import io.weft.core.settings.Options;
import io.weft.core.settings.PortRange;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Finds every port that a job listens on or hands to a library or a program, inside {@code --ports}
 * if that is given. A port is found by binding it, so the kernel settles every race between the
 * containers of a node. For any thread.
 */
public final class Ports {
  private final String node;
  private final String host;
  private final @Nullable PortRange range;

  private Ports(String node, String host, @Nullable PortRange range) {
    this.node = node;
    this.host = host;
    this.range = range;
  }

  /** The job's ports on this machine, which others reach as {@code host}. */
  public static Ports of(String host, Settings settings) {
    return new Ports(host, host, settings.find(Options.PORTS).orElse(null));
  }

  /** Any free port of this machine, which others reach as {@code host}. */
  public static Ports any(String host) {
    return new Ports(host, host, null);
  }

  /** The same range, for listeners that only this machine may reach. */
  public Ports onLoopback() {
    return new Ports(node, "localhost", range);
  }

  /**
   * Listens until the event loop is shut down. This does not wait for the loop, so the loop's own
   * thread may call it.
   */
  // The registration fails only if the loop has been shut down.
  @SuppressWarnings("FutureReturnValueIgnored")
  public Address listen(EventLoopGroup loop, ChannelHandler forEachConnection) throws IOException {
    ServerSocketChannel socket = bind(true);
    ChannelFactory<ServerChannel> bound = () -> new NioServerSocketChannel(socket);
    new ServerBootstrap()
        .group(loop)
        .channelFactory(bound)
        .childHandler(forEachConnection)
        .register();
    return new Address(host, socket.socket().getLocalPort());
  }

  /**
   * Holds a port until the caller closes it for someone else to bind. That other process might not
   * set {@code SO_REUSEADDR}, so a port with connections that are still closing counts as taken.
   */
  public ServerSocketChannel reserve() throws IOException {
    return bind(false);
  }

  /** A port that was free just now. Whoever binds it must be ready to lose a race for it. */
  public int choose() throws IOException {
    try (ServerSocketChannel socket = reserve()) {
      return socket.socket().getLocalPort();
    }
  }

  private ServerSocketChannel bind(boolean reuse) throws IOException {
    if (range == null) {
      return bind(0, reuse);
    }
    // A random start makes it unlikely that two processes choose the same port to bind later.
    int start = ThreadLocalRandom.current().nextInt(range.size());
    for (int i = 0; i < range.size(); i++) {
      try {
        return bind(range.from() + (start + i) % range.size(), reuse);
      } catch (BindException taken) {
        // The next port is tried.
      }
    }
    throw new NoFreePortException(node, range);
  }

  private ServerSocketChannel bind(int port, boolean reuse) throws IOException {
    ServerSocketChannel socket = ServerSocketChannel.open();
    try {
      return socket
          .setOption(StandardSocketOptions.SO_REUSEADDR, reuse)
          .bind(new InetSocketAddress(Hosts.toBind(host), port), NetUtil.SOMAXCONN);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }
}
