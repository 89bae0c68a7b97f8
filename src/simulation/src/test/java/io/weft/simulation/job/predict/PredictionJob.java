package io.weft.simulation.job.predict;

import com.google.common.base.Suppliers;
import com.google.common.io.MoreFiles;
import io.weft.am.coordinator.common.Action;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobType;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Options;
import io.weft.core.settings.OutputFormat;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobState;
import io.weft.core.task.Disk;
import io.weft.data.plan.Scan;
import io.weft.data.schema.Rows;
import io.weft.data.schema.ValueType;
import io.weft.engine.ScoringModel;
import io.weft.engine.model.Predictor;
import io.weft.engine.model.SavedModel;
import io.weft.engine.predict.PredictionColumns;
import io.weft.engine.predict.PredictionHandler;
import io.weft.engine.worker.Worker;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.fault.Fault;
import io.weft.simulation.job.Situation;
import io.weft.simulation.job.builtin.BuiltInJob;
import io.weft.simulation.job.builtin.Dataset;
import io.weft.simulation.job.builtin.SimulatedDisk;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.job.builtin.WorkerFault;
import io.weft.simulation.job.gradient.GradientJob;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A job of {@code predict}, with a real saved model. Each row has two id cells: its own id, and the
 * name of the try that read it.
 */
public record PredictionJob(Dataset dataset) implements BuiltInJob {
  /** Trains the model, and gives the rows their features. */
  private static final GradientJob TRAINING = GradientJob.even("sync", 1, 8, 6, 2);

  /** Shared by all workers, since it keeps nothing between two calls. */
  private static final Supplier<Predictor> PREDICTOR = Suppliers.memoize(PredictionJob::train);

  private static final int MOST_ROWS_IN_A_LANE = 6;

  public static PredictionJob draw(Random random) {
    return new PredictionJob(Dataset.draw(random));
  }

  @Override
  public JobType type() {
    return new JobType.Prediction();
  }

  @Override
  public void configure(SimulationConfig config) {
    config
        .with(Options.LANES, dataset.lanes())
        .with(Options.SERVERS, 0)
        .with(Options.VALIDATION, "");
  }

  /**
   * It fails only once every worker has spent its restarts, so more of its jobs are allowed none.
   */
  @Override
  public void drawSize(SimulationConfig config, Random random) {
    BuiltInJob.super.drawSize(config, random);
    if (random.nextInt(20) == 0) {
      config.with(Options.MAX_RESTARTS, 0);
    }
  }

  @Override
  public long stepsPerLane(Settings settings) {
    return MOST_ROWS_IN_A_LANE;
  }

  @Override
  public List<Invariant> ownInvariants(SimulatedCluster cluster) {
    return List.of(new EveryRowPredictedOnceInOrder(this, cluster), new FinishedLanesAreKept());
  }

  @Override
  public List<Fault> ownFaults() {
    return List.of(WorkerFault.values());
  }

  @Override
  public List<Situation> ownSituations() {
    return List.of(
        Situation.of("THREADS_DUMPED", Action.Dump.class),
        Situation.of("LANE_WRITTEN_TWICE", LaneRead.class, read -> read.earlierFiles() > 0),
        Situation.atEnd(
            "LATER_MASTER_PUBLISHED",
            (cluster, summary) ->
                summary.state() == JobState.SUCCEEDED && cluster.application().masters.size() > 1),
        Situation.atEnd("EMPTY_LANE", (cluster, summary) -> dataset.laneRows().contains(0)));
  }

  @Override
  public Worker newWorker(SimulatedWorker task, Dialer dialer, Consumer<TaskState> reporter) {
    Disk disk = new SimulatedDisk(task);
    PredictionHandler handler =
        new PredictionHandler(
            (lane, sink) -> read(task, lane, sink),
            new PredictionColumns(
                OutputFormat.CSV,
                List.of("id", "try", "prediction"),
                List.of(ValueType.TEXT, ValueType.TEXT, ValueType.of(ValueType.Kind.DOUBLE)),
                2),
            () -> List.of(PREDICTOR.get()),
            disk,
            task.monitor);
    return new Worker(handler, task.monitor, reporter);
  }

  /** What the model says of a row, with no job around it. */
  static float score(long id) {
    return PREDICTOR.get().predict(row(id)).get(0).values().get(0).floatValue();
  }

  /** The fact that a worker began on a lane, for which so many files were staged already. */
  private record LaneRead(long earlierFiles) {}

  /** One row at a time, so that a fault can come in the middle of a lane. */
  private Scan.Result read(SimulatedWorker task, int lane, Scan.Sink sink) throws IOException {
    task.cluster.announce(
        new LaneRead(
            task.cluster.hdfs.staged.values().stream()
                .flatMap(files -> files.keySet().stream())
                .filter(name -> name.startsWith("lane-" + lane + "-"))
                .count()));
    String thisTry = task.name + "@" + task.work.now();
    for (long due : dataset.ids(lane)) {
      long id = task.rewriteRow.applyAsLong(due);
      task.onBatch();
      sink.accept(row(id), List.of(List.of(Long.toString(id), thisTry)), new BitSet());
    }
    return new Scan.Result(dataset.laneRows().get(lane), 0, null, 0);
  }

  private static Rows row(long id) {
    Rows row = new Rows();
    TRAINING.addRow(id, row);
    return row;
  }

  /** The weights are mapped into memory, so their file is not needed afterwards. */
  private static Predictor train() {
    SimulationConfig config = new SimulationConfig(TRAINING).with(Options.WORKERS, 1);
    SimulatedCluster cluster = new SimulatedCluster(config, 0);
    cluster.runToEnd();
    try {
      Path folder = Files.createTempDirectory("weft-simulation");
      try {
        for (Map.Entry<String, byte[]> file : cluster.hdfs.model().entrySet()) {
          Files.write(folder.resolve(file.getKey()), file.getValue());
        }
        return ScoringModel.of(
                SavedModel.open(folder, () -> {}), 1, 0, PredictionJob.class.getClassLoader())
            .newPredictor();
      } finally {
        MoreFiles.deleteRecursively(folder);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
