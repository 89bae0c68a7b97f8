package io.weft.simulation.job.builtin;

import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulationConfig;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * A job that promises so ends with the model and the figures of one worker and one server left in
 * peace.
 */
public final class ModelIsRepeatable implements Invariant {
  private static final Map<TrainingJob, Summary> UNDISTURBED = new HashMap<>();

  private final TrainingJob job;

  public ModelIsRepeatable(TrainingJob job) {
    this.job = job;
  }

  @Override
  public void onEnd(Summary summary) {
    if (summary.state() != JobState.SUCCEEDED || !job.isRepeatable()) {
      return;
    }
    Summary expected = UNDISTURBED.computeIfAbsent(job, this::runAlone);
    require(
        summary.modelSha256().equals(expected.modelSha256()),
        "the model is %s, not %s",
        summary.modelSha256(),
        expected.modelSha256());
    require(
        summary.rowsPerEpoch().equals(expected.rowsPerEpoch()),
        "the epochs had %s rows, not %s",
        summary.rowsPerEpoch(),
        expected.rowsPerEpoch());
    require(
        Objects.equals(summary.validation(), expected.validation()),
        "validation gave %s, not %s",
        summary.validation(),
        expected.validation());
  }

  private Summary runAlone(TrainingJob same) {
    SimulationConfig config =
        new SimulationConfig(same).with(Options.WORKERS, 1).with(Options.SERVERS, 1);
    config.batchTime = 1;
    SimulatedCluster alone = new SimulatedCluster(config, 0);
    alone.runUntil(() -> alone.application().summary() != null);
    return alone.application().summary();
  }
}
