package io.weft.simulation.job.program;

import io.weft.am.coordinator.common.Action;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedMaster;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Two runs of a rank never both count. A file that a master commits or publishes is from the newest
 * run of that rank which that master has ordered. Under a collective framework, the files of one
 * checkpoint, and those of the output, are all from one start of the group.
 */
public final class OneRunOfARankCounts implements Invariant {
  private record MasterRank(SimulatedMaster master, long worker) {}

  private final ProgramJob job;
  private final SimulatedCluster cluster;
  private final Map<MasterRank, Long> newestRuns = new HashMap<>();

  OneRunOfARankCounts(ProgramJob job, SimulatedCluster cluster) {
    this.job = job;
    this.cluster = cluster;
  }

  @Override
  public void onAction(SimulatedMaster master, Action action) {
    if (action instanceof Action.Send send
        && send.orders().assignment() instanceof Assignment.Program program
        && isWorker(master, send.container())) {
      newestRuns.merge(new MasterRank(master, program.run().rank()), program.run().id(), Math::max);
    } else if (action instanceof Action.Commit commit) {
      check(master, cluster.hdfs.staged.getOrDefault(commit.folder(), Map.of()).values());
    }
  }

  @Override
  public void onClose(SimulatedMaster master) {
    if (master.outcome() != null
        && master.outcome() == cluster.hdfs.published()
        && cluster.hdfs.publishedFiles() != null) {
      check(master, cluster.hdfs.publishedFiles().values());
    }
  }

  private void check(SimulatedMaster master, Collection<byte[]> contents) {
    List<RankFile> files = RankFile.allOf(contents);
    for (RankFile file : files) {
      Long newest = newestRuns.get(new MasterRank(master, file.rank() / job.ranksPerWorker()));
      require(
          file.application() == master.application.number
              && (newest == null || file.run() >= newest),
          "%s counts %s, but has since ordered run %s",
          master.name,
          file,
          newest);
    }
    require(
        !job.framework().isCollective()
            || files.stream().map(RankFile::generation).distinct().count() <= 1,
        "%s mixes two starts: %s",
        master.name,
        files);
  }

  private boolean isWorker(SimulatedMaster master, String container) {
    return cluster.processes.stream()
        .anyMatch(
            process ->
                process instanceof SimulatedAgent agent
                    && agent.application == master.application
                    && agent.name.equals(container)
                    && agent.container.role == Role.WORKER);
  }
}
