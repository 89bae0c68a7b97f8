package io.weft.engine.aggregator;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Assignment;
import io.weft.core.net.Link;
import io.weft.core.net.MalformedFrameException;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressCallback;
import io.weft.core.task.Server;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingPosition;
import io.weft.engine.aggregator.AggregationProtocol.AggregatorContext;
import io.weft.engine.aggregator.AggregationProtocol.Member;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one server of a job that trains in rounds, such as k-means or XGBoost. It holds the model's
 * state as bytes, and knows which worker has which lanes. What a round is, it leaves to an {@link
 * AggregationProtocol}.
 *
 * <p>Its lifecycle and its thread come from {@link Server}, so the master treats it like a
 * parameter server. Because it is the only server, and its state is immutable, it can write a
 * checkpoint at any moment. A lane belongs to at most one member: the one that joined with the
 * latest term.
 */
public final class Aggregator extends Server {
  private static final Logger LOG = LoggerFactory.getLogger(Aggregator.class);

  private final Background.BlockingCall<byte[]> firstState;
  private final Function<AggregatorContext, AggregationProtocol> protocols;

  /** {@code firstState} is what a job without a checkpoint starts from. */
  public Aggregator(
      Background.BlockingCall<byte[]> firstState,
      Function<AggregatorContext, AggregationProtocol> protocols,
      Background background,
      Reporter reporter) {
    super(background, reporter);
    this.firstState = firstState;
    this.protocols = protocols;
  }

  @Override
  protected Generation load(Assignment.Serve serve, ProgressCallback onProgress)
      throws IOException {
    return new Live(
        serve,
        serve.checkpoint() == null
            ? new AggregatorState(firstState.run(), List.of(), List.of(), List.of(), false)
            : AggregatorState.read(background.disk(), serve.checkpoint(), serve.schedule().end()));
  }

  private final class Live implements Generation, AggregatorContext {
    private final Assignment.Serve serve;
    private final AggregationProtocol protocol;
    private final Map<Link, Member> members = new HashMap<>();

    /** For each lane, the newest term that has claimed it. */
    private final long[] terms;

    private AggregatorState state;

    Live(Assignment.Serve serve, AggregatorState state) {
      this.serve = serve;
      this.state = state;
      this.terms = new long[serve.schedule().lanes()];
      this.protocol = protocols.apply(this);
    }

    @Override
    public Schedule schedule() {
      return serve.schedule();
    }

    @Override
    public List<Member> members() {
      return members.values().stream()
          .sorted(Comparator.comparing(member -> member.lanes().get(0)))
          .toList();
    }

    @Override
    public AggregatorState state() {
      return state;
    }

    @Override
    public void advance(AggregatorState next) {
      state = next;
      meter.onApplied();
      settle();
    }

    @Override
    public void onCut(Assignment.@Nullable Cut cut) {
      if (attempt.follow(cut) && cut != null) {
        attempt.write(cut, AggregatorState.FILE, position(), state.snapshot());
      }
    }

    @Override
    public void onTick() {
      protocol.onTick();
    }

    @Override
    public void onFrame(Link link, ByteBuf frame) {
      AggregatorMessage.Received received = AggregatorMessage.read(frame);
      Member member = members.get(link);
      if (received.message() instanceof AggregatorMessage.Join join) {
        onJoin(link, join);
      } else if (member != null) {
        protocol.onMessage(member, received.message(), received.bytes());
      }
    }

    @Override
    public void onClose(Link link) {
      Member member = members.remove(link);
      if (member != null) {
        LOG.info("The link to the worker with lanes {} has closed.", member.lanes());
        protocol.onMembersChanged();
      }
    }

    @Override
    public boolean isFinished() {
      return state.done();
    }

    @Override
    public TrainingPosition position() {
      return state.position(schedule());
    }

    @Override
    public void close() {
      protocol.close();
    }

    private void onJoin(Link link, AggregatorMessage.Join join) {
      if (join.generation() != serve.generation()) {
        link.close();
        return;
      }
      MalformedFrameException.require(
          !join.lanes().isEmpty()
              && join.lanes().stream().allMatch(lane -> lane >= 0 && lane < terms.length),
          "lane");
      if (join.lanes().stream().anyMatch(lane -> terms[lane] > join.term())) {
        // The worker gets no answer: the master has either given it up or has new orders on the way
        // to it.
        LOG.info(
            "Refused the worker of term {} at {}: a later term has claimed one of its lanes.",
            join.term(),
            link.remoteAddress());
        return;
      }
      LOG.info(
          "The worker of term {} at {} has claimed lanes {}.",
          join.term(),
          link.remoteAddress(),
          join.lanes());
      for (Member other : members()) {
        if (!Collections.disjoint(other.lanes(), join.lanes())) {
          members.remove(other.link());
          if (terms[other.lanes().get(0)] == join.term()) {
            // The same worker has two links, and this join may have come late on the one that it
            // has given up. If the other is the live one, closing it makes the worker join again.
            other.link().close();
          }
        }
      }
      join.lanes().forEach(lane -> terms[lane] = join.term());
      members.put(link, new Member(link, join.lanes(), join.rows(), join.address()));
      protocol.onMembersChanged();
    }
  }
}
