package io.weft.simulation.job.aggregated;

import io.weft.am.coordinator.common.Action;
import io.weft.api.PassTrainer;
import io.weft.api.Target;
import io.weft.core.control.Assignment;
import io.weft.core.features.Encoding;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobState;
import io.weft.core.training.TrainingMethod;
import io.weft.engine.Learners;
import io.weft.engine.aggregator.PassNumbers;
import io.weft.models.Model;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.Situation;
import io.weft.simulation.job.builtin.Dataset;
import io.weft.simulation.job.builtin.ModelIsRepeatable;
import io.weft.simulation.job.builtin.SummaryCountsEveryRow;
import io.weft.simulation.job.builtin.TrainingJob;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * A job that works in passes, with the real k-means or PCA.
 *
 * @param size the number of centres or of components
 */
public record PassesJob(String model, int size, int epochs, Dataset dataset)
    implements AggregatedJob {
  /** k-means takes four passes to choose its centres, and settles about three later. */
  private static final int USUAL_PASSES = 7;

  public static PassesJob draw(Random random) {
    return random.nextInt(5) == 0
        ? new PassesJob("pca", 1 + random.nextInt(3), 1, Dataset.draw(random))
        : new PassesJob(
            "kmeans", 2 + random.nextInt(3), 5 + random.nextInt(6), Dataset.draw(random));
  }

  @Override
  public JobType.Training type() {
    return new JobType.Training(
        TrainingMethod.PASSES, isPca() ? Target.PROJECTION : Target.CLUSTER, null);
  }

  @Override
  public void configure(SimulationConfig config) {
    config
        .with(Options.MODEL, model)
        .with(Options.EPOCHS, epochs)
        .with(Options.LANES, dataset.lanes())
        .with(Options.SERVERS, 1);
  }

  @Override
  public long stepsPerLane(Settings settings) {
    return Math.min(epochs, USUAL_PASSES);
  }

  @Override
  public boolean isRepeatable() {
    return true;
  }

  @Override
  public List<Invariant> ownInvariants(SimulatedCluster cluster) {
    return List.of(
        new EachLaneIsMergedOncePerPass(dataset),
        new CheckpointsHoldWholeRounds(this),
        new SummaryCountsEveryRow(this),
        new ModelIsRepeatable(this));
  }

  @Override
  public List<Situation> ownSituations() {
    return TrainingJob.situations(
        Situation.atEnd(
            "PCA_SUCCEEDED",
            (cluster, summary) -> summary.state() == JobState.SUCCEEDED && isPca()),
        Situation.atEnd(
            "KMEANS_SETTLED_EARLY",
            (cluster, summary) ->
                summary.state() == JobState.SUCCEEDED && summary.rowsPerEpoch().size() < epochs),
        Situation.of(
            "ROLLED_BACK",
            Action.Send.class,
            send ->
                send.orders().assignment() instanceof Assignment.Serve serve
                    && serve.checkpoint() != null));
  }

  @Override
  public Model newModel(SimulatedTask task, Encoding encoding) {
    Model real =
        Learners.load(
            model,
            Map.of(isPca() ? "components" : "k", Integer.toString(size)),
            Learners.shapeOf(List.of(), 1, encoding, 1, 0),
            PassesJob.class.getClassLoader());
    return new Model(new TracedPassTrainer((PassTrainer) real.learner(), task), real.tables());
  }

  @Override
  public int roundsIn(byte[] state) {
    return TracedPassTrainer.passesIn(PassNumbers.unpack(state));
  }

  private boolean isPca() {
    return model.equals("pca");
  }
}
