package io.weft.engine.aggregator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.weft.core.Json;
import io.weft.core.net.Address;
import io.weft.core.net.JsonFrames;
import io.weft.core.net.Link;
import io.weft.core.net.MalformedFrameException;
import io.weft.core.training.EpochScore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an aggregator and its workers say to each other. A frame is the message's length, the
 * message as JSON, and then any bytes that go with it.
 */
public sealed interface AggregatorMessage {
  /** A frame's content. */
  record Received(AggregatorMessage message, byte[] bytes) {}

  static Received read(ByteBuf frame) {
    int length = frame.isReadable(Integer.BYTES) ? frame.readInt() : -1;
    MalformedFrameException.require(length >= 0 && frame.isReadable(length), "length");
    AggregatorMessage message =
        JsonFrames.read(frame.readCharSequence(length, UTF_8).toString(), AggregatorMessage.class);
    return new Received(message, ByteBufUtil.getBytes(frame));
  }

  default void sendOn(Link link, byte[] bytes) {
    byte[] json = Json.write(this, AggregatorMessage.class).getBytes(UTF_8);
    link.send(
        link.frame(Integer.BYTES + json.length + bytes.length)
            .writeInt(json.length)
            .writeBytes(json)
            .writeBytes(bytes));
  }

  /**
   * Worker to aggregator, first on every link. It takes the lanes away from any worker of an
   * earlier term.
   *
   * @param address where the worker answers the pings of its peers, if it has any
   */
  record Join(long generation, long term, List<Integer> lanes, long rows, @Nullable Address address)
      implements AggregatorMessage {}

  /** Aggregator to worker, with the state: scan these lanes. */
  record Pass(int round, List<Integer> lanes) implements AggregatorMessage {}

  /** Worker to aggregator, with the numbers that the scan of one lane gave. */
  record Scanned(int round, int lane, long rows) implements AggregatorMessage {}

  /**
   * Aggregator to worker, with the booster: leave any other group, and boost in this one.
   *
   * @param tracker has a numeric host, at which every worker of the group reaches it
   * @param members where each worker of the group answers pings
   * @param scores those of the rounds so far, in a job that stops early
   */
  record Group(
      long id, int rank, Address tracker, List<Address> members, int round, List<EpochScore> scores)
      implements AggregatorMessage {}

  /**
   * From a group's worker of rank 0 to the aggregator, with the booster.
   *
   * @param meanLosses the mean loss of each round since the last such message
   * @param scores those of the same rounds, in a job that stops early
   */
  record Boosted(long group, List<Double> meanLosses, List<EpochScore> scores)
      implements AggregatorMessage {}

  /** Worker to aggregator: the group's links have failed. */
  record Broken(long group, String why) implements AggregatorMessage {}
}
