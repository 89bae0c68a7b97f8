package io.weft.engine.aggregator;

import io.weft.core.net.Link;
import io.weft.core.net.MalformedFrameException;
import io.weft.core.training.Schedule;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One generation of a hub: its state, and which worker has which lanes. On the hub's thread. */
final class AggregatorGeneration implements AggregationProtocol.AggregatorContext {
  private final Schedule schedule;
  private final Runnable onAdvance;
  private final AggregationProtocol protocol;
  private final Map<Link, AggregationProtocol.Member> members = new HashMap<>();

  /** For each lane, the newest term that has claimed it. */
  private final long[] terms;

  private AggregatorState state;

  AggregatorGeneration(
      Schedule schedule,
      AggregatorState state,
      Function<AggregationProtocol.AggregatorContext, AggregationProtocol> procedures,
      Runnable onAdvance) {
    this.schedule = schedule;
    this.state = state;
    this.onAdvance = onAdvance;
    this.terms = new long[schedule.lanes()];
    this.protocol = procedures.apply(this);
  }

  @Override
  public Schedule schedule() {
    return schedule;
  }

  @Override
  public List<AggregationProtocol.Member> members() {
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
    onAdvance.run();
  }

  AggregationProtocol protocol() {
    return protocol;
  }

  void onMessage(Link link, AggregatorMessage message, byte[] bytes) {
    AggregationProtocol.Member member = members.get(link);
    if (message instanceof AggregatorMessage.Join join) {
      onJoin(link, join);
    } else if (member != null) {
      protocol.onMessage(member, message, bytes);
    }
  }

  void onClose(Link link) {
    if (members.remove(link) != null) {
      protocol.onMembersChanged();
    }
  }

  /** A worker that is shut out is left waiting: it has been given up, or has new orders coming. */
  private void onJoin(Link link, AggregatorMessage.Join join) {
    MalformedFrameException.require(
        !join.lanes().isEmpty()
            && join.lanes().stream().allMatch(lane -> lane >= 0 && lane < terms.length),
        "lane");
    if (join.lanes().stream().anyMatch(lane -> terms[lane] > join.term())) {
      return;
    }
    join.lanes().forEach(lane -> terms[lane] = join.term());
    members.values().removeIf(other -> !Collections.disjoint(other.lanes(), join.lanes()));
    members.put(
        link, new AggregationProtocol.Member(link, join.lanes(), join.rows(), join.address()));
    protocol.onMembersChanged();
  }
}
