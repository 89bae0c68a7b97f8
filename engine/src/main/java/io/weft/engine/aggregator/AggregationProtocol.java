package io.weft.engine.aggregator;

import io.weft.core.net.Address;
import io.weft.core.net.Link;
import io.weft.core.training.Schedule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one way of training has the aggregator do with its workers. An instance serves one
 * generation, and is called on the aggregator's thread.
 */
public interface AggregationProtocol {
  /** A worker that has joined, and whose lanes no worker of a later term has claimed. */
  record Member(Link link, List<Integer> lanes, long rows, @Nullable Address address) {}

  /** The aggregator, as a protocol sees it. */
  interface AggregatorContext {
    Schedule schedule();

    /** The workers that have joined, in order of their first lanes. */
    List<Member> members();

    AggregatorState state();

    /** Replaces the state after one or more rounds. */
    void advance(AggregatorState next);
  }

  /** A worker has joined, left or lost its lanes. */
  void onMembersChanged();

  void onMessage(Member from, AggregatorMessage message, byte[] bytes);

  default void onTick() {}

  /** The generation is over. */
  default void close() {}
}
