package io.weft.simulation.job.aggregated;

import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.job.builtin.SimulatedServer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * An aggregator has one group at a time. A booster that arrives after its group was given up gets
 * into no checkpoint, and no later group goes on from it.
 */
public final class OnlyTheCurrentGroupCounts implements Invariant {
  private final Map<SimulatedServer, SimulatedTracker> lastFormed = new HashMap<>();
  private final Set<TracedBooster> counted = new HashSet<>(Set.of(TracedBooster.EMPTY));

  @Override
  public void onFact(Object fact) {
    if (fact instanceof SimulatedXgBoost.Formed formed) {
      SimulatedTracker tracker = formed.tracker();
      SimulatedTracker before = lastFormed.put(tracker.server, tracker);
      require(
          before == null || !before.isRunning(),
          "group %s was formed beside another",
          tracker.number);
    } else if (fact instanceof BoostingJob.Received received) {
      SimulatedTracker current = lastFormed.get(received.server());
      if (current != null
          && current.isRunning()
          && current.number == received.booster().lastGroup()) {
        counted.add(received.booster());
      }
    } else if (fact instanceof SimulatedXgBoost.Joined joined) {
      require(
          counted.contains(joined.start()),
          "group %s goes on from %s",
          joined.tracker().number,
          joined.start());
    }
  }

  @Override
  public void onCommit(StoredCheckpoint checkpoint) {
    TracedBooster saved = TracedBooster.parse(AggregatedJob.stateIn(checkpoint));
    require(counted.contains(saved), "%s holds %s", checkpoint.path, saved);
  }
}
