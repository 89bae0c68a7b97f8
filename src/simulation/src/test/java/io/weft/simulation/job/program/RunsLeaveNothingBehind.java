package io.weft.simulation.job.program;

import io.weft.simulation.cluster.Invariant;
import java.util.ArrayList;
import java.util.List;

/** When a run starts, its container's earlier runs have no process, port or file left. */
public final class RunsLeaveNothingBehind implements Invariant {
  private final List<SimulatedRun> runs = new ArrayList<>();

  @Override
  public void onFact(Object fact) {
    if (fact instanceof SimulatedRun run) {
      runs.add(run);
    } else if (fact instanceof SimulatedRank rank) {
      for (SimulatedRun earlier : runs) {
        if (earlier.agent == rank.agent && earlier != rank.run) {
          require(
              earlier.process == null || !earlier.process.isAlive(), "%s still runs", earlier.spec);
          require(!earlier.holdsPorts, "%s still holds its ports", earlier.spec);
          require(!earlier.hasFiles, "%s still has its files", earlier.spec);
        }
      }
    }
  }
}
