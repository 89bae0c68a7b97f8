package io.weft.simulation.job.gradient;

import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulationConfig;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** A sync job ends with the model and the figures of one worker and one server left in peace. */
public final class SyncModelIsRepeatable implements Invariant {
  private static final Map<GradientJob, Summary> UNDISTURBED = new HashMap<>();

  private final SimulatedCluster cluster;

  public SyncModelIsRepeatable(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void onEnd(Summary summary) {
    GradientJob job = cluster.config.job;
    if (summary.state() != JobState.SUCCEEDED || !job.isRepeatable()) {
      return;
    }
    Summary expected = UNDISTURBED.computeIfAbsent(job, SyncModelIsRepeatable::runAlone);
    require(
        summary.modelSha256().equals(expected.modelSha256()),
        "the model is %s, not %s",
        summary.modelSha256(),
        expected.modelSha256());
    require(
        Objects.equals(summary.validation(), expected.validation()),
        "validation gave %s, not %s",
        summary.validation(),
        expected.validation());
  }

  private static Summary runAlone(GradientJob job) {
    SimulationConfig config =
        new SimulationConfig(job).with(Options.WORKERS, 1).with(Options.SERVERS, 1);
    config.batchTime = 1;
    SimulatedCluster alone = new SimulatedCluster(config, 0);
    alone.runUntil(() -> alone.application().summary() != null);
    return alone.application().summary();
  }
}
