package io.weft.simulation.job.aggregated;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Stands for XGBoost's trees, and holds where each came from. */
record TracedBooster(List<Round> rounds) {
  static final TracedBooster EMPTY = new TracedBooster(List.of());

  /**
   * One round's trees.
   *
   * @param number what the worker took the round to be
   * @param group the {@link SimulatedTracker#number} of the group that boosted it
   */
  record Round(int number, int group) {
    @Override
    public String toString() {
      return number + " by group " + group;
    }
  }

  static TracedBooster parse(byte[] bytes) {
    List<Round> rounds = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
      rounds.add(new Round(in.getInt(), in.getInt()));
    }
    return new TracedBooster(rounds);
  }

  byte[] toBytes() {
    ByteBuffer out = ByteBuffer.allocate(2 * Integer.BYTES * rounds.size());
    rounds.forEach(round -> out.putInt(round.number).putInt(round.group));
    return out.array();
  }

  TracedBooster plus(Round round) {
    return new TracedBooster(ImmutableList.<Round>builder().addAll(rounds).add(round).build());
  }

  int lastGroup() {
    return Iterables.getLast(rounds).group;
  }
}
