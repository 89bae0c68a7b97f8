package io.weft.core.net;

import com.google.common.util.concurrent.RateLimiter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The first bytes of a connection, on its event loop. Each end sends a random nonce, then an HMAC
 * of both nonces under the job's secret. Nothing goes further up the pipeline before the other
 * end's HMAC is right.
 */
// The void promise sends a failed write to exceptionCaught.
@SuppressWarnings("FutureReturnValueIgnored")
final class Handshake extends ByteToMessageDecoder {
  /** Fired up the pipeline once the other end is trusted. */
  static final Object PASSED = new Object();

  private static final Logger LOG = LoggerFactory.getLogger(Handshake.class);

  private static final int NONCE_BYTES = 16;
  private static final int PROOF_BYTES = 32;

  private final JobSecret secret;
  private final boolean dialing;
  private final RateLimiter warnings;
  private final Runnable onPassed;
  private final byte[] ours = JobSecret.randomBytes(NONCE_BYTES);
  private byte @Nullable [] theirs;

  /** {@code onPassed} runs before anything further is read. */
  Handshake(JobSecret secret, boolean dialing, RateLimiter warnings, Runnable onPassed) {

    this.warnings = warnings;
    this.onPassed = onPassed;
    this.secret = secret;
    this.dialing = dialing;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    context.writeAndFlush(Unpooled.wrappedBuffer(ours), context.voidPromise());

    context.fireChannelActive();
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (theirs == null) {
      if (in.readableBytes() >= NONCE_BYTES) {
        theirs = take(in, NONCE_BYTES);
        context.writeAndFlush(
            Unpooled.wrappedBuffer(proof(dialing, theirs)), context.voidPromise());
      }
    } else if (in.readableBytes() >= PROOF_BYTES) {
      if (MessageDigest.isEqual(take(in, PROOF_BYTES), proof(!dialing, theirs))) {
        onPassed.run();
        context.fireUserEventTriggered(PASSED);
        context.pipeline().remove(this);
      } else {
        if (warnings.tryAcquire()) {
          LOG.warn(
              "Dropped {}: it does not know the job's secret.", context.channel().remoteAddress());
        }
        in.skipBytes(in.readableBytes());
        context.close();
      }
    }
  }

  private byte[] proof(boolean ofDialer, byte[] otherNonce) {
    return secret.sign(
        ofDialer ? "weft dialer" : "weft listener",
        dialing ? otherNonce : ours,
        dialing ? ours : otherNonce);
  }

  private static byte[] take(ByteBuf in, int count) {
    byte[] bytes = new byte[count];
    in.readBytes(bytes);
    return bytes;
  }
}
