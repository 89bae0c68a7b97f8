package io.weft.ps;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Assignment;
import io.weft.core.net.Address;
import io.weft.core.net.Link;
import io.weft.core.net.MalformedFrameException;
import io.weft.core.training.Schedule;
import io.weft.ps.client.ServerClient;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.server.ParameterServer;
import io.weft.ps.table.Parameters;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

/** Seeded damage to real frames. A frame is served, refused or malformed, and never a crash. */
public class FrameFuzzTest {
  private static final int[] EXTREMES = {
    -1, 0, 1, 2, 3, 64, 1 << 20, Integer.MAX_VALUE, Integer.MIN_VALUE
  };

  @Rule public final Timeout neverHang = Timeout.seconds(120);

  private final Random random = new Random(5);
  private int malformed;

  @Test
  public void requestsAndRepliesInEveryMode() {
    for (int i = 0; i < 6000; i++) {
      converse(i % 3 == 0 ? "async" : "sync", i % 3 == 2 ? 0.5 : 1);
    }
    assertThat(malformed).isBetween(500, 5000);
  }

  /** A claim and some exchanges with two servers, in which one frame is damaged on its way. */
  private void converse(String mode, double quorum) {
    List<Link.Listener> servers = new ArrayList<>();
    int[] framesUntilDamage = {random.nextInt(16)};
    for (int index = 0; index < 2; index++) {
      ParameterServer server = ServerFixture.server(mode, quorum, (generation, stage, cut) -> {});
      server.onOrders(new Assignment.Serve(1, index, 2, new Schedule(3, 1, 2, 1000), null, null));
      servers.add(damaging(server, framesUntilDamage));
    }
    MemoryLinks links = new MemoryLinks(servers);
    Assignment.Servers addresses =
        new Assignment.Servers(1, List.of(new Address("memory", 0), new Address("memory", 1)));
    ServerClient client =
        new ServerClient(
            (address, listener) -> links.dial(address, damaging(listener, framesUntilDamage)),
            addresses,
            ServerFixture.TABLES,
            1,
            new int[] {0, 1, 2},
            new IgnoringListener());
    // From the second batch on, this one is pushed under the handle of its pull.
    Parameters pulled = ServerFixture.filled(0);
    for (int batch = -1; batch < 2; batch++) {
      long number = batch;
      if (batch >= 0) {
        client.exchange(
            IntStream.range(0, 3)
                .mapToObj(
                    lane ->
                        new BatchGradient(
                            lane, 1, number, 5, 1, lane == 0 ? pulled : ServerFixture.filled(1)))
                .toList(),
            List.of(pulled),
            WireFormat.LATEST);
      }
      boolean any = true;
      while (any) {
        any = links.deliverOne();
      }
    }
  }

  private Link.Listener damaging(Link.Listener listener, int[] framesUntilDamage) {
    return new Link.Listener() {
      @Override
      public void onOpen(Link link) {
        listener.onOpen(link);
      }

      @Override
      public void onFrame(Link link, ByteBuf frame) {
        try {
          listener.onFrame(link, framesUntilDamage[0]-- == 0 ? damaged(frame) : frame);
        } catch (MalformedFrameException e) {
          malformed++;
          link.close();
        }
      }

      @Override
      public void onClose(Link link) {
        listener.onClose(link);
      }
    };
  }

  private ByteBuf damaged(ByteBuf frame) {
    // Most of a frame is numbers that may be anything, so aim at its head half of the time.
    int at =
        random.nextInt(
            Math.min(frame.readableBytes(), random.nextBoolean() ? 100 : Integer.MAX_VALUE));
    return switch (at + Integer.BYTES > frame.readableBytes() ? 0 : random.nextInt(4)) {
      case 0 -> frame.slice(0, at);
      case 1 -> frame.setByte(at, random.nextInt());
      default -> frame.setIntLE(at, EXTREMES[random.nextInt(EXTREMES.length)]);
    };
  }

  private static final class IgnoringListener implements ServerClient.Listener {
    @Override
    public void onClaimed(long[] cursors) {}

    @Override
    public void onExchanged() {}

    @Override
    public void onBroken(String why) {}
  }
}
