package io.weft.simulation.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.ps.protocol.ConsistencyMode;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.fault.ClusterFault;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Counts the histories in which each thing happened, so that a pass cannot be an empty one. */
final class Coverage {
  /** Situations that faults must lead to, beyond the faults themselves. */
  private enum Situation {
    ASYNC_SUCCEEDED,
    SYNC_SUCCEEDED,
    QUORUM_SUCCEEDED,
    EMPTY_LANE,
    RESUBMITTED,
    OLD_TERM_REFUSED,
    OLD_GENERATION_REFUSED,
    OLD_MASTER_FENCED,
    CHECKPOINT_DISCARDED,
    CHECKPOINT_SET_ASIDE,
    INCREMENT_COMMITTED,
    THREADS_DUMPED,
    NODE_BLACKLISTED,
    BLOCKED_WORKER_MOVED,
    BLOCKED_SERVER_MOVED,
    JOB_FAILED
  }

  private final Map<String, Integer> counts = new TreeMap<>();
  private final Set<Enum<?>> seen = new HashSet<>();
  private int histories;
  private int succeeded;

  /** To be called before the history runs. */
  void watch(SimulatedCluster cluster) {
    cluster.onRefused =
        (server, request) -> {
          note(Situation.OLD_GENERATION_REFUSED, request.generation() < server.generation());
          note(
              Situation.OLD_TERM_REFUSED,
              request.generation() == server.generation() && !request.batches().isEmpty());
        };
    cluster.onAction =
        cluster.onAction.andThen(
            action -> {
              note(Situation.CHECKPOINT_DISCARDED, action instanceof Action.Discard);
              note(Situation.CHECKPOINT_SET_ASIDE, action instanceof Action.SetAside);
              note(
                  Situation.INCREMENT_COMMITTED,
                  action instanceof Action.Commit commit && commit.base() != null);
              note(Situation.THREADS_DUMPED, action instanceof Action.Dump);
              note(
                  Situation.NODE_BLACKLISTED,
                  action instanceof Action.Blacklist blacklist && !blacklist.nodes().isEmpty());
            });
  }

  void add(RandomHistory history, Summary summary) {
    SimulatedCluster cluster = history.cluster;
    ConsistencyMode consistency = ConsistencyMode.of(cluster.application().settings);
    boolean success = summary.state() == JobState.SUCCEEDED;
    note(success ? Situation.valueOf(consistency + "_SUCCEEDED") : Situation.JOB_FAILED, true);
    note(Situation.EMPTY_LANE, cluster.config.job.laneRows().contains(0));
    note(Situation.RESUBMITTED, cluster.application().number > 1);
    note(Situation.OLD_MASTER_FENCED, cluster.hdfs.fencedWrites() > 0);
    for (Summary.Recovery recovery : summary.recoveries()) {
      note(Situation.BLOCKED_WORKER_MOVED, recovery.cause().startsWith("could not reach"));
      note(Situation.BLOCKED_SERVER_MOVED, recovery.cause().startsWith("could not be reached"));
    }
    seen.addAll(history.struck);
    seen.forEach(thing -> counts.merge(thing.name(), 1, Integer::sum));
    seen.clear();
    histories++;
    succeeded += success ? 1 : 0;
  }

  void check() {
    for (ClusterFault fault : ClusterFault.values()) {
      assertThat(counts.getOrDefault(fault.name(), 0))
          .as("histories with " + fault)
          .isGreaterThan(histories / 25);
    }
    for (Situation situation : Situation.values()) {
      assertThat(counts.getOrDefault(situation.name(), 0))
          .as("histories with " + situation)
          .isGreaterThan(histories / 200);
    }
    assertThat(succeeded).as("jobs that succeeded").isGreaterThan(histories * 9 / 10);
  }

  @Override
  public String toString() {
    return "%s of %s jobs succeeded. Histories with: %s".formatted(succeeded, histories, counts);
  }

  private void note(Situation situation, boolean arose) {
    if (arose) {
      seen.add(situation);
    }
  }
}
