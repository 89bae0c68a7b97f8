package io.weft.simulation.job.aggregated;

import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.job.builtin.Dataset;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Each merge has one value for each lane, in lane order. Each value comes from all of that lane's
 * rows, and from the very state that it is merged into.
 */
public final class EachLaneIsMergedOncePerPass implements Invariant {
  private final Dataset dataset;

  EachLaneIsMergedOncePerPass(Dataset dataset) {
    this.dataset = dataset;
  }

  @Override
  public void onFact(Object fact) {
    if (fact instanceof TracedPassTrainer.Merge merge) {
      List<TracedPassTrainer.Origin> expected =
          IntStream.range(0, dataset.lanes())
              .mapToObj(lane -> new TracedPassTrainer.Origin(merge.passes(), dataset.ids(lane)))
              .toList();
      require(merge.values().equals(expected), "merged %s, not %s", merge.values(), expected);
    }
  }
}
