package io.weft.am.web;

import static com.google.common.base.Preconditions.checkArgument;

import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.weft.core.net.Address;
import io.weft.core.net.PendingConnections;
import io.weft.core.net.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The master's web port, on a thread of its own so that no visitor can hold the coordinator up. A
 * connection carries one request, and has a limited life.
 */
// Nothing waits for a write or a close.
@SuppressWarnings("FutureReturnValueIgnored")
public final class WebServer implements AutoCloseable {
  private static final Duration DEADLINE = Duration.ofSeconds(30);
  private static final int MOST_REQUESTS = 64;

  private final EventLoopGroup loop =
      new NioEventLoopGroup(1, new DefaultThreadFactory("web", true));

  // The proxy's connections have a limit of their own, so that others cannot crowd them out.
  private final PendingConnections proxies = new PendingConnections(MOST_REQUESTS, DEADLINE);
  private final PendingConnections others = new PendingConnections(MOST_REQUESTS, DEADLINE);

  private final ProxyAccessFilter filter;
  private final Routes routes;
  private final String url;

  /** Listens at once. With {@code tls} it serves HTTPS. */
  public WebServer(
      Ports ports, ProxyAccessFilter filter, Routes.Source job, @Nullable SslContext tls)
      throws IOException {
    this.filter = filter;
    this.routes = new Routes(job, filter.trackingUrl());
    Address address =
        ports.listen(
            loop,
            new ChannelInitializer<SocketChannel>() {
              @Override
              protected void initChannel(SocketChannel channel) {
                InetAddress peer = channel.remoteAddress().getAddress();
                (filter.isProxy(peer) ? proxies : others).enter(channel);
                if (tls != null) {
                  channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                }
                channel.pipeline().addLast(new HttpServerCodec(), new RequestHandler(peer));
              }
            });
    url = "%s://%s/".formatted(tls == null ? "http" : "https", address);
  }

  /** The tracking URL, to which YARN's proxy forwards visitors. */
  public String url() {
    return url;
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
  }

  private final class RequestHandler extends SimpleChannelInboundHandler<HttpRequest> {
    private final InetAddress peer;
    private boolean asked;

    RequestHandler(InetAddress peer) {
      this.peer = peer;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
      if (!asked) {
        asked = true;
        context.channel().config().setAutoRead(false);
        answer(request, context.executor())
            .exceptionally(
                failure ->
                    HttpReply.text(
                        HttpResponseStatus.SERVICE_UNAVAILABLE,
                        "The master has no answer yet. Try again."))
            .thenAccept(
                reply ->
                    context
                        .writeAndFlush(reply.toResponse())
                        .addListener(ChannelFutureListener.CLOSE));
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      context.close();
    }

    private CompletableFuture<HttpReply> answer(HttpRequest request, Executor thread) {
      try {
        checkArgument(
            request.decoderResult().isSuccess() && request.method().equals(HttpMethod.GET));
        return filter
            .refusal(peer, request)
            .map(CompletableFuture::completedFuture)
            .orElseGet(() -> routes.answer(new QueryStringDecoder(request.uri()), thread));
      } catch (IllegalArgumentException malformed) {
        return CompletableFuture.completedFuture(
            HttpReply.text(HttpResponseStatus.BAD_REQUEST, "Only a well-formed GET is served."));
      }
    }
  }
}
