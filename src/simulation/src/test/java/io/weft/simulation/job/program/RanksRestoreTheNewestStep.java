package io.weft.simulation.job.program;

import com.google.common.collect.Lists;
import io.weft.am.coordinator.common.Action;
import io.weft.core.control.Assignment;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedMaster;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.cluster.YarnApplication;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * A new run is told to restore the newest committed step that is intact, and really goes on from
 * that. All the ranks that start together go on from the same step.
 */
public final class RanksRestoreTheNewestStep implements Invariant {
  private record Start(YarnApplication application, long generation) {}

  private record Run(YarnApplication application, long id) {}

  private final SimulatedCluster cluster;
  private final Set<Run> ordered = new HashSet<>();
  private final Map<Start, Long> steps = new HashMap<>();

  RanksRestoreTheNewestStep(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void onAction(SimulatedMaster master, Action action) {
    if (action instanceof Action.Send send
        && send.orders().assignment() instanceof Assignment.Program program
        && ordered.add(new Run(master.application, program.run().id()))
        && master.isCurrent()) {
      String told = program.run().checkpoint();
      for (StoredCheckpoint newer : Lists.reverse(cluster.hdfs.checkpoints)) {
        if (newer.path.equals(told)) {
          return;
        }
        require(!newer.isRestorable(), "%s passes over %s", program.run(), newer.path);
      }
    }
  }

  @Override
  public void onFact(Object fact) {
    if (fact instanceof SimulatedRank rank) {
      long step = rank.run.restoredStep;
      require(step == rank.run.spec.step(), "%s begins at step %s", rank.run.spec, step);
      if (!rank.wasRestartedAlone()) {
        long others =
            steps.computeIfAbsent(
                new Start(rank.application, rank.group.generation()), first -> step);
        require(step == others, "%s begins at step %s, its peers at %s", rank.name, step, others);
      }
    }
  }
}
