package io.weft.simulation.job.aggregated;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.job.builtin.Dataset;

/** The workers of each all-reduce together have every row of every lane, and none twice. */
public final class EachRoundCoversEveryRowOnce implements Invariant {
  private final Multiset<Long> expected;

  EachRoundCoversEveryRowOnce(Dataset dataset) {
    expected = HashMultiset.create(dataset.ids());
  }

  @Override
  public void onFact(Object fact) {
    if (fact instanceof SimulatedBoostingThread.Reduced round) {
      require(
          HashMultiset.create(round.ids()).equals(expected),
          "group %s boosted on %s, not %s",
          round.tracker().number,
          round.ids(),
          expected);
    }
  }
}
