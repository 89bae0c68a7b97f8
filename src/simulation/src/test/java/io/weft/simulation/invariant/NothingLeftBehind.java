package io.weft.simulation.invariant;

import io.weft.am.coordinator.common.Action;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedMaster;
import io.weft.simulation.cluster.SimulatedProcess;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * The coordinator loses track of no container and no staged checkpoint, and each agent ends by
 * itself soon after the application, however slow YARN is to kill it. The last check, that in the
 * end no process and no staged file is left, tests only the stand-ins.
 */
public final class NothingLeftBehind implements Invariant {
  /** For so long a new master may still wait to hear which task a kept container runs. */
  private static final long REJOINING_TIME = 31_000;

  /** For a replaced master to end, and then for its agents to miss it and look for another. */
  private static final long ENDING_TIME = 10_000;

  private final SimulatedCluster cluster;
  private long endedAt;

  public NothingLeftBehind(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void onAction(SimulatedMaster master, Action action) {
    if (action instanceof Action.Finish finish
        && finish.outcome().summary().state() == JobState.SUCCEEDED) {
      Set<String> stray = new TreeSet<>(master.yarn.held());
      finish.outcome().overview().status().tasks().stream()
          .map(JobStatus.TaskStatus::container)
          .filter(Objects::nonNull)
          .forEach(stray::remove);
      if (master.awake() < REJOINING_TIME) {
        stray.removeAll(master.yarn.inherited());
      }
      require(stray.isEmpty(), "%s holds %s for no task", master.name, stray);
    }
  }

  @Override
  public void onClose(SimulatedMaster master) {
    // The end may cut one attempt short, and a removal is not tried twice.
    long pending =
        cluster.hdfs.staged.keySet().stream()
            .filter(folder -> folder.contains("CHECKPOINT"))
            .count();
    require(
        pending <= 1 + cluster.hdfs.failures(), "still staged: %s", cluster.hdfs.staged.keySet());
  }

  @Override
  public void onEnd(Summary summary) {
    endedAt = cluster.now();
  }

  @Override
  public void onSecond() {
    if (cluster.application().summary() != null
        && cluster.now() - Math.max(endedAt, cluster.faultLog.calmAt()) > ENDING_TIME) {
      List<String> living =
          cluster.living(SimulatedAgent.class).stream().map(agent -> agent.name).toList();
      require(living.isEmpty(), "%s outlive the application", living);
    }
  }

  @Override
  public void onClearedUp() {
    List<String> living =
        cluster.living(SimulatedProcess.class).stream().map(process -> process.name).toList();
    require(living.isEmpty(), "still alive: %s", living);
    require(
        cluster.hdfs.staged.isEmpty() && cluster.hdfs.announced() == null,
        "staging was not removed");
  }
}
