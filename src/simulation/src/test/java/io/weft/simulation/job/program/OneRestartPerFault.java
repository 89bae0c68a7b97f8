package io.weft.simulation.job.program;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedMaster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * No task's program is started again more often than there have been faults, unless the group grows
 * by it. And a task spends one of its restarts only for harm that a fault did to that very task, so
 * the peers that die of its death go free.
 */
public final class OneRestartPerFault implements Invariant {
  private final SimulatedCluster cluster;
  private final Map<String, Integer> restarts = new HashMap<>();
  private List<MasterSnapshot.TaskEntry> tasks = List.of();

  OneRestartPerFault(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void onFact(Object fact) {
    if (fact instanceof SimulatedRank rank && !rank.isGrowth()) {
      int count = restarts.merge(rank.agent.task, 1, Integer::sum);
      // The log counts each submission too.
      int faults = cluster.faultLog.count() - cluster.application().number;
      require(
          count <= faults,
          "%s has restarted %s times for %s faults",
          rank.agent.task,
          count,
          faults);
    }
  }

  @Override
  public void onAction(SimulatedMaster master, Action action) {
    if (action instanceof Action.Save save && master.isCurrent()) {
      tasks = save.snapshot().tasks();
    }
  }

  @Override
  public void onEnd(Summary summary) {
    for (MasterSnapshot.TaskEntry task : tasks) {
      String name = task.role().taskName(task.index());
      int harms = cluster.faultLog.harmsTo(name);
      int spent = task.failures().size();
      require(spent <= harms, "%s has spent %s restarts for %s harms", name, spent, harms);
    }
  }
}
