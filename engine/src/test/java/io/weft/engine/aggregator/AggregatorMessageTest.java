package io.weft.engine.aggregator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.weft.core.Json;
import io.weft.core.net.MalformedFrameException;
import java.util.List;
import java.util.Random;
import org.junit.Test;

public class AggregatorMessageTest {
  @Test
  public void aDamagedMessageIsReadOrRefusedAsMalformed() {
    byte[] json =
        Json.write(
                new AggregatorMessage.Join(1, 2, List.of(3, 4), 5, null), AggregatorMessage.class)
            .getBytes(UTF_8);
    Random random = new Random(6);
    int refused = 0;
    for (int i = 0; i < 3000; i++) {
      ByteBuf frame = Unpooled.buffer().writeInt(json.length).writeBytes(json).writeLong(7);
      frame.setByte(
          random.nextInt(i % 2 == 0 ? Integer.BYTES : frame.readableBytes()), random.nextInt());
      try {
        assertThat(
                AggregatorMessage.read(i % 7 == 0 ? frame.slice(0, random.nextInt(20)) : frame)
                    .message())
            .isInstanceOf(AggregatorMessage.Join.class);
      } catch (MalformedFrameException expected) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1500, 2900);
  }
}
