package io.weft.simulation.job.gradient;

import io.netty.buffer.ByteBuf;
import io.weft.am.coordinator.common.Action;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.core.features.Encoding;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobState;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingMethod;
import io.weft.data.schema.Rows;
import io.weft.models.Model;
import io.weft.ps.protocol.ConsistencyMode;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.Situation;
import io.weft.simulation.job.builtin.Dataset;
import io.weft.simulation.job.builtin.ModelIsRepeatable;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.job.builtin.SummaryCountsEveryRow;
import io.weft.simulation.job.builtin.TrainingJob;
import java.util.List;
import java.util.Random;

/**
 * A job whose workers send gradients to parameter servers. Its components are the input and the
 * options that shape the model: all that a sync job's result may depend on.
 */
public record GradientJob(
    String mode, double quorum, String optimizer, int epochs, int batchSize, Dataset dataset)
    implements TrainingJob {
  /** The fact that a server did not refuse a worker's frame. */
  record Taken(SimulatedServer server, ServerRequest request) {}

  /** The fact that it did. */
  public record Refused(SimulatedServer server, ServerRequest request) {}

  /** Equal lanes, with one row in each lane's batch. */
  public static GradientJob even(String mode, double quorum, int lanes, int rows, int epochs) {
    return new GradientJob(
        mode,
        quorum,
        "adagrad",
        epochs,
        mode.equals("sync") ? lanes : 1,
        Dataset.even(lanes, rows));
  }

  public static GradientJob draw(Random random) {
    Dataset dataset = Dataset.draw(random);
    int consistency = random.nextInt(3);
    return new GradientJob(
        consistency == 0 ? "async" : "sync",
        consistency == 2 ? List.of(0.6, 0.6, 0.1, 0.5, 0.95).get(random.nextInt(5)) : 1,
        List.of("sgd", "adagrad", "ftrl", "adam").get(random.nextInt(4)),
        2 + random.nextInt(3),
        (1 + random.nextInt(2)) * (consistency == 0 ? 1 : dataset.lanes()),
        dataset);
  }

  @Override
  public JobType.Training type() {
    return new JobType.Training(TrainingMethod.GRADIENT, Target.REGRESSION, null);
  }

  @Override
  public void configure(SimulationConfig config) {
    config
        .with(Options.MODEL, CountingTrainer.class.getName())
        .with(Options.MODE, mode)
        .with(Options.QUORUM, quorum)
        .with(Options.OPTIMIZER, optimizer)
        .with(Options.EPOCHS, epochs)
        .with(Options.BATCH_SIZE, batchSize)
        .with(Options.LANES, dataset.lanes());
  }

  @Override
  public void drawSize(SimulationConfig config, Random random) {
    TrainingJob.super.drawSize(config, random);
    config.with(Options.SERVERS, 1 + random.nextInt(3));
  }

  @Override
  public long stepsPerLane(Settings settings) {
    return schedule(settings).end();
  }

  @Override
  public List<Invariant> ownInvariants(SimulatedCluster cluster) {
    return List.of(
        new OneWriterPerLane(),
        new OneGenerationAtATime(),
        new CheckpointsAreConsistentCuts(this, cluster),
        new EveryRowOncePerEpoch(this, cluster),
        new SummaryCountsEveryRow(this),
        new ModelIsRepeatable(this));
  }

  @Override
  public List<Situation> ownSituations() {
    return TrainingJob.situations(
        success(ConsistencyMode.ASYNC),
        success(ConsistencyMode.SYNC),
        success(ConsistencyMode.QUORUM),
        Situation.of("INCREMENT_COMMITTED", Action.Commit.class, commit -> commit.base() != null),
        Situation.of(
            "OLD_GENERATION_REFUSED",
            Refused.class,
            refused -> refused.request.generation() < refused.server.generation()),
        Situation.of(
            "OLD_TERM_REFUSED",
            Refused.class,
            refused ->
                refused.request.generation() == refused.server.generation()
                    && !refused.request.batches().isEmpty()));
  }

  @Override
  public boolean isRepeatable() {
    return mode.equals("sync") && quorum == 1;
  }

  /** A row's first feature is its own, and the others are shared. */
  @Override
  public void addRow(long id, Rows into) {
    into.addEntry(id, 1);
    into.addEntry(id % 2, 0.3f + id % 7 / 9f);
    into.addEntry(2 + id % 3, id % 11 / 13f - 0.4f);
    into.endRow(id % 5 / 3f - 0.6f, 1);
  }

  @Override
  public Model newModel(SimulatedTask task, Encoding encoding) {
    Trainer trainer =
        task instanceof SimulatedWorker worker
            ? new CountingTrainer(worker::onBatch, worker::onScoring)
            : new CountingTrainer();
    return new Model(trainer, CountingTrainer.TABLES);
  }

  @Override
  public void onFrame(SimulatedServer task, SimulatedSocket from, ByteBuf frame, Runnable handle) {
    ServerRequest request = ServerRequest.parse(frame, task.assignment());
    boolean[] refused = {false};
    from.tap(reply -> refused[0] |= ServerRequest.isRefusal(reply));
    handle.run();
    task.log(refused[0] ? List.of("refuses", request) : request);
    task.cluster.announce(refused[0] ? new Refused(task, request) : new Taken(task, request));
  }

  Schedule schedule(Settings settings) {
    return TrainingMethod.GRADIENT.schedule(settings, dataset.rowCounts(), 1);
  }

  private static Situation success(ConsistencyMode mode) {
    return Situation.atEnd(
        mode + "_SUCCEEDED",
        (cluster, summary) ->
            summary.state() == JobState.SUCCEEDED
                && ConsistencyMode.of(cluster.application().settings) == mode);
  }
}
