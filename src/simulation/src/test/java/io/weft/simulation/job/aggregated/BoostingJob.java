package io.weft.simulation.job.aggregated;

import com.google.common.collect.ImmutableList;
import io.netty.buffer.ByteBuf;
import io.weft.am.coordinator.common.Action;
import io.weft.api.Target;
import io.weft.core.control.Assignment;
import io.weft.core.features.Encoding;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.TrainingMethod;
import io.weft.engine.aggregator.AggregatorMessage;
import io.weft.engine.boost.BoostedTrees;
import io.weft.models.Model;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.fault.Fault;
import io.weft.simulation.job.Situation;
import io.weft.simulation.job.builtin.Dataset;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.builtin.SummaryCountsEveryRow;
import io.weft.simulation.job.builtin.TrainingJob;
import java.util.List;
import java.util.Random;

/**
 * A job that boosts, with the real aggregator, group coordinator and sessions around a {@link
 * SimulatedXgBoost}.
 *
 * @param epochs the number of rounds
 */
public record BoostingJob(int epochs, Dataset dataset) implements AggregatedJob {
  /** The fact that an aggregator was sent a booster, by a group that it may have given up. */
  record Received(SimulatedServer server, TracedBooster booster) {}

  public static BoostingJob draw(Random random) {
    return new BoostingJob(10 + random.nextInt(15), Dataset.draw(random));
  }

  @Override
  public JobType.Training type() {
    return new JobType.Training(TrainingMethod.BOOSTING, Target.REGRESSION, null);
  }

  @Override
  public void configure(SimulationConfig config) {
    config
        .with(Options.MODEL, BoostedTrees.NAME)
        .with(Options.EPOCHS, epochs)
        .with(Options.LANES, dataset.lanes())
        .with(Options.SERVERS, 1);
  }

  @Override
  public long stepsPerLane(Settings settings) {
    return epochs;
  }

  /** XGBoost's bins depend on how the rows are spread over the workers. */
  @Override
  public boolean isRepeatable() {
    return false;
  }

  @Override
  public boolean workersArePeers() {
    return true;
  }

  @Override
  public List<Invariant> ownInvariants(SimulatedCluster cluster) {
    return List.of(
        new EachRoundCoversEveryRowOnce(dataset),
        new RoundsAreNeitherLostNorDoubled(this, cluster),
        new OnlyTheCurrentGroupCounts(),
        new CheckpointsHoldWholeRounds(this),
        new SummaryCountsEveryRow(this));
  }

  @Override
  public List<Fault> ownFaults() {
    return ImmutableList.<Fault>builder()
        .addAll(AggregatedJob.super.ownFaults())
        .add(BoostingFault.values())
        .build();
  }

  @Override
  public List<Situation> ownSituations() {
    return TrainingJob.situations(
        Situation.of(
            "GROUP_WENT_ON_FROM_A_BOOSTER",
            SimulatedXgBoost.Joined.class,
            joined -> joined.round() > 0),
        Situation.of(
            "OLD_GROUP_SENT_A_BOOSTER",
            Received.class,
            received ->
                !SimulatedTracker.of(received.server.cluster, received.booster.lastGroup())
                    .isRunning()),
        Situation.of(
            "ROLLED_BACK",
            Action.Send.class,
            send ->
                send.orders().assignment() instanceof Assignment.Serve serve
                    && serve.checkpoint() != null));
  }

  @Override
  public boolean justifies(SimulatedCluster cluster, String diagnostics) {
    return diagnostics.contains("lost touch 5 times in a row")
        && SimulatedTracker.resets(cluster) >= SimulatedTracker.MOST_BREAKS;
  }

  @Override
  public Model newModel(SimulatedTask task, Encoding encoding) {
    return new Model(new SimulatedXgBoost(task), List.of());
  }

  @Override
  public void onFrame(SimulatedServer task, SimulatedSocket from, ByteBuf frame, Runnable handle) {
    AggregatorMessage.Received received = AggregatorMessage.read(frame.duplicate());
    task.log(received.message());
    if (received.message() instanceof AggregatorMessage.Boosted) {
      task.cluster.announce(new Received(task, TracedBooster.parse(received.bytes())));
    }
    handle.run();
  }

  @Override
  public int roundsIn(byte[] state) {
    return TracedBooster.parse(state).rounds().size();
  }
}
