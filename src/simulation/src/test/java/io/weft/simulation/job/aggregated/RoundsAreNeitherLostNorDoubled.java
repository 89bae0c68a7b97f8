package io.weft.simulation.job.aggregated;

import com.google.common.collect.Lists;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.job.builtin.SimulatedServer;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Each group goes on from the newest booster that its aggregator was sent in this generation, or
 * else from the generation's checkpoint, so only a rollback loses a round. The booster that is
 * validated and the one that is published have every round once, in order.
 */
public final class RoundsAreNeitherLostNorDoubled implements Invariant {
  private record Generation(SimulatedServer server, long number) {
    Generation(SimulatedServer server) {
      this(server, server.generation());
    }
  }

  private final BoostingJob job;
  private final SimulatedCluster cluster;
  private final Map<String, TracedBooster> checkpoints = new HashMap<>();
  private final Map<Generation, TracedBooster> newest = new HashMap<>();
  private final Map<SimulatedTracker, TracedBooster> starts = new HashMap<>();

  RoundsAreNeitherLostNorDoubled(BoostingJob job, SimulatedCluster cluster) {
    this.job = job;
    this.cluster = cluster;
  }

  @Override
  public void onCommit(StoredCheckpoint checkpoint) {
    checkpoints.put(checkpoint.path, TracedBooster.parse(AggregatedJob.stateIn(checkpoint)));
  }

  @Override
  public void onFact(Object fact) {
    if (fact instanceof BoostingJob.Received received) {
      if (SimulatedTracker.of(cluster, received.booster().lastGroup()).isRunning()) {
        newest.put(new Generation(received.server()), received.booster());
      }
    } else if (fact instanceof SimulatedXgBoost.Formed formed) {
      SimulatedServer server = formed.tracker().server;
      TracedBooster loaded =
          checkpoints.getOrDefault(server.assignment().checkpoint(), TracedBooster.EMPTY);
      starts.put(formed.tracker(), newest.getOrDefault(new Generation(server), loaded));
    } else if (fact instanceof SimulatedXgBoost.Joined joined) {
      TracedBooster expected = starts.get(joined.tracker());
      require(
          joined.start().equals(expected) && joined.round() == expected.rounds().size(),
          "group %s goes on at round %s of %s, not from %s",
          joined.tracker().number,
          joined.round(),
          joined.start(),
          expected);
    } else if (fact instanceof SimulatedXgBoost.Restored restored) {
      requireWhole(restored.booster());
    }
  }

  @Override
  public void onEnd(Summary summary) {
    if (summary.state() == JobState.SUCCEEDED) {
      requireWhole(TracedBooster.parse(cluster.hdfs.model().get("xgboost.ubj")));
    }
  }

  private void requireWhole(TracedBooster booster) {
    require(
        Lists.transform(booster.rounds(), TracedBooster.Round::number)
            .equals(IntStream.range(0, job.epochs()).boxed().toList()),
        "the finished booster is %s",
        booster);
  }
}
