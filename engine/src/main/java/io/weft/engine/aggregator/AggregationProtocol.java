package io.weft.engine.aggregator;

import io.weft.core.net.Address;
import io.weft.core.net.Link;
import io.weft.core.training.Schedule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a hub does with its workers, for one generation. Called on the hub's thread. */
public interface AggregationProtocol {
  /** A worker, with lanes that no later term has claimed. */
  record Member(Link link, List<Integer> lanes, long rows, @Nullable Address address) {}

  /** The hub, as a procedure sees it. */
  interface AggregatorContext {
    Schedule schedule();

    /** In order of their first lanes. */
    List<Member> members();

    AggregatorState state();

    void advance(AggregatorState next);
  }

  /** A worker has joined, left or lost its lanes. */
  void onMembersChanged();

  void onMessage(Member from, AggregatorMessage message, byte[] bytes);

  default void onTick() {}

  /** The generation is over. */
  default void close() {}
}
