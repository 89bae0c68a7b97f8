package io.weft.engine.boost;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.weft.core.net.Link;
import java.util.List;
import org.junit.Test;

/** Where the hub puts XGBoost's tracker. Nothing is dialled. */
public class GroupingTest {
  private static final Link FROM_THIS_NODE = new Ends("127.0.1.1", "127.0.0.1");
  private static final Link FROM_ANOTHER_NODE = new Ends("192.0.2.1", "192.0.2.77");

  @Test
  public void theTrackerIsWhereAWorkerOnAnotherNodeReachedTheHub() {
    assertThat(Grouping.trackerAddress(List.of(FROM_THIS_NODE, FROM_ANOTHER_NODE)))
        .isEqualTo(FROM_ANOTHER_NODE.localAddress());
  }

  @Test
  public void aGroupOnOneNodeStaysOnLoopback() {
    assertThat(Grouping.trackerAddress(List.of(FROM_THIS_NODE, FROM_THIS_NODE)))
        .isEqualTo(FROM_THIS_NODE.localAddress());
  }

  private record Ends(String localAddress, String remoteAddress) implements Link {
    @Override
    public ByteBuf frame(int expectedBytes) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void send(ByteBuf frame) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }
}
