package io.weft.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.weft.api.PassTrainer;
import io.weft.core.FatalException;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.Background;
import io.weft.core.task.Disk;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.task.Server;
import io.weft.core.training.Encoding;
import io.weft.core.training.TrainingMethod;
import io.weft.data.cache.ParsedCache;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import io.weft.engine.aggregator.Aggregator;
import io.weft.engine.aggregator.PassAggregation;
import io.weft.engine.aggregator.PassNumbers;
import io.weft.engine.boost.BoostingGroupCoordinator;
import io.weft.engine.gradient.GradientStrategy;
import io.weft.engine.input.Input;
import io.weft.engine.input.PlannedInput;
import io.weft.engine.model.Learners;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.ModelExport;
import io.weft.engine.model.Predictor;
import io.weft.engine.model.SavedModel;
import io.weft.engine.worker.TrainingStrategy;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.Model;
import io.weft.ps.protocol.ConsistencyMode;
import io.weft.ps.server.ParameterServer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;

/**
 * Puts a job's workers and servers together, in a container or anywhere else.
 *
 * @param files a local folder with the input's plans and any saved model, under the names that
 *     {@link JobFiles} gives
 * @param scratch a local folder for what does not fit in memory
 */
public record TaskFactory(
    Settings settings,
    JobType jobType,
    Configuration conf,
    Path files,
    Path scratch,
    ProgressMonitor monitor) {
  private static final double CACHE_SHARE_OF_HEAP = 0.4;
  private static final double EXPORT_SHARE_OF_HEAP = 0.15;

  public WorkerLoop worker(Dialer dialer, Consumer<TaskState> reporter) throws IOException {
    InputPlan plan = plan(JobFiles.INPUT_PLAN);
    Disk disk = new HadoopDisk(conf);
    if (jobType.work() == TrainingMethod.PREDICTION) {
      return new PredictionWorker(
          (lane, sink) ->
              Scan.lane(
                  plan,
                  conf,
                  lane,
                  settings.get(Options.MAX_BAD_ROWS),
                  monitor::markProgress,
                  sink),
          plan.idNames(),
          Suppliers.memoize(this::predictor),
          disk,
          monitor,
          reporter);
    }
    Input input =
        new PlannedInput(
            plan,
            plan(JobFiles.VALIDATION_PLAN),
            settings,
            jobType,
            conf,
            new ParsedCache(heap(CACHE_SHARE_OF_HEAP), scratch),
            monitor::markProgress);
    return new Worker(
        input,
        encoding -> {
          Model model = model(encoding, workerThreads(), settings.get(Options.WORKER_GPUS));
          return strategy(
              new WorkerContext(settings, model, input, dialer, monitor),
              new ModelExport(
                  ModelCard.draft(settings, model, plan.schema(), encoding),
                  model.tables(),
                  disk,
                  heap(EXPORT_SHARE_OF_HEAP),
                  scratch,
                  monitor::markProgress));
        },
        disk,
        monitor,
        reporter);
  }

  /**
   * Makes a server.
   *
   * @param host the name by which workers reach it
   * @param thread the one that will call it
   */
  public Server server(Encoding encoding, String host, Executor thread, Server.Reporter reporter) {
    Background background =
        new Background(
            new HadoopDisk(conf),
            Executors.newSingleThreadExecutor(
                new ThreadFactoryBuilder().setDaemon(true).setNameFormat("background").build()),
            thread,
            monitor);
    Model model = model(encoding, 1, 0);
    boolean fresh = jobType.inherited() == null;
    if (model.learner() instanceof PassTrainer trainer) {
      return new Aggregator(
          () -> fresh ? new byte[0] : resume(model, trainer),
          context -> new PassAggregation(context, trainer, settings.get(Options.SEED), background),
          background,
          reporter);
    }
    if (jobType.work() == TrainingMethod.BOOSTING) {
      return new Aggregator(
          () -> fresh ? new byte[0] : saved().bytes(),
          context -> new BoostingGroupCoordinator(context, host, settings, monitor),
          background,
          reporter);
    }
    return new ParameterServer(
        model.tables(),
        settings,
        fresh
            ? shard -> {}
            : shard ->
                saved()
                    .forEachRow(
                        model,
                        (table, key, row) -> {
                          shard.set(table, key, row);
                          monitor.markProgress();
                        }),
        background,
        reporter);
  }

  private TrainingStrategy strategy(WorkerContext shop, ModelExport export) {
    return switch (jobType.work()) {
      case PASSES -> new PassStrategy(shop, export);
      case BOOSTING -> new BoostingStrategy(shop, export);
      default -> new GradientStrategy(shop, export);
    };
  }

  private Model model(Encoding encoding, int threads, int gpus) {
    return Learners.load(
        settings.get(Options.MODEL),
        settings.pairs(Options.PARAM),
        Learners.shapeOf(encoding, threads, gpus),
        TaskFactory.class.getClassLoader());
  }

  /** Threads may change the order of sums, so a job that must repeat exactly has one. */
  private int workerThreads() {
    boolean repeatable =
        jobType.work() == TrainingMethod.PASSES
            || (jobType.work() == TrainingMethod.GRADIENT
                && ConsistencyMode.of(settings) == ConsistencyMode.SYNC);
    return repeatable ? 1 : settings.get(Options.WORKER_CORES);
  }

  private byte[] resume(Model model, PassTrainer trainer) throws IOException {
    Map<String, float[]> tables = new HashMap<>();
    saved()
        .forEachRow(model, (table, key, row) -> tables.put(model.tables().get(table).name(), row));
    return PassNumbers.pack(trainer.resume(table -> requireNonNull(tables.get(table.name()))));
  }

  private Predictor predictor() {
    try {
      return new Predictor(
          saved(),
          workerThreads(),
          settings.get(Options.WORKER_GPUS),
          TaskFactory.class.getClassLoader());
    } catch (IOException e) {
      throw new FatalException(e);
    }
  }

  /** The files are on the local disk, so reading them again would go no better. */
  private SavedModel saved() {
    try {
      return SavedModel.open(files.resolve(JobFiles.SAVED_MODEL), monitor::markProgress);
    } catch (IOException e) {
      throw new FatalException(e);
    }
  }

  private InputPlan plan(String name) throws IOException {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(files.resolve(name)))) {
      return InputPlan.read(in);
    }
  }

  private static long heap(double share) {
    return (long) (Runtime.getRuntime().maxMemory() * share);
  }
}
