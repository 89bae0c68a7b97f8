package io.weft.simulation.invariant;

import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.StoredCheckpoint;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A job ends without a model only for a cause that its history really holds. */
public final class FailuresAreJustified implements Invariant {
  private static final Pattern TASK = Pattern.compile("^(worker|server)-\\d+");

  private final SimulatedCluster cluster;

  public FailuresAreJustified(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void onEnd(Summary summary) {
    if (summary.state() == JobState.STOPPED) {
      require(cluster.faultLog.stopAsked, "the job stopped unasked");
    } else if (summary.state() == JobState.FAILED && !cluster.faultLog.mustFail) {
      require(isJustified(summary.diagnostics()), "the job failed: %s", summary.diagnostics());
    }
  }

  private boolean isJustified(String cause) {
    if (cluster.config.job.justifies(cluster, cause)) {
      return true;
    }
    Settings settings = cluster.application().settings;
    int allowed = settings.get(Options.MAX_RESTARTS);
    List<StoredCheckpoint> checkpoints = cluster.hdfs.checkpoints;
    Matcher task = TASK.matcher(cause);
    if (cause.contains("--max-restarts is") && task.find()) {
      return cluster.faultLog.harmsTo(task.group()) > allowed;
    }
    if (cause.contains("spent --max-restarts")) {
      return cluster.faultLog.mostHarmsTo(Role.WORKER) > allowed;
    }
    if (cause.contains("No checkpoint is intact")) {
      return !checkpoints.isEmpty()
          && checkpoints.stream().noneMatch(StoredCheckpoint::isRestorable);
    }
    if (cause.contains("Submit the job again to resume from an earlier one")) {
      return !cluster.hdfs.newest().isRestorable();
    }
    if (cause.contains("last checkpoint failed") || cause.contains("could be written")) {
      return cluster.hdfs.failures() > 0;
    }
    return cause.equals("YARN has no attempt left.");
  }
}
