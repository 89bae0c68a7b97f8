package io.weft.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.weft.api.PassTrainer;
import io.weft.core.control.Encoding;
import io.weft.core.control.FatalException;
import io.weft.core.control.Recipe;
import io.weft.core.control.TaskState;
import io.weft.core.control.Vitals;
import io.weft.core.control.Work;
import io.weft.core.job.JobFiles;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.data.InputPlan;
import io.weft.data.ParsedCache;
import io.weft.data.Scan;
import io.weft.engine.boost.Grouping;
import io.weft.engine.gradient.GradientMethod;
import io.weft.engine.model.Learners;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.ModelExport;
import io.weft.engine.model.Predictor;
import io.weft.engine.model.SavedModel;
import io.weft.engine.rounds.Hub;
import io.weft.engine.rounds.Merging;
import io.weft.engine.rounds.Passes;
import io.weft.engine.rows.Input;
import io.weft.engine.rows.Method;
import io.weft.engine.rows.PlannedInput;
import io.weft.engine.rows.Workshop;
import io.weft.models.Model;
import io.weft.ps.Background;
import io.weft.ps.Discipline;
import io.weft.ps.Disk;
import io.weft.ps.ParameterServer;
import io.weft.ps.Server;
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
public record Assembly(
    Settings settings, Recipe recipe, Configuration conf, Path files, Path scratch, Vitals vitals) {
  private static final double CACHE_SHARE_OF_HEAP = 0.4;
  private static final double EXPORT_SHARE_OF_HEAP = 0.15;

  public Follower worker(Dialer dialer, Consumer<TaskState> reporter) throws IOException {
    InputPlan plan = plan(JobFiles.INPUT_PLAN);
    Disk disk = new HadoopDisk(conf);
    if (recipe.work() == Work.PREDICTION) {
      return new PredictionWorker(
          (lane, sink) ->
              Scan.lane(plan, conf, lane, settings.get(Options.MAX_BAD_ROWS), vitals::beat, sink),
          plan.idNames(),
          Suppliers.memoize(this::predictor),
          disk,
          vitals,
          reporter);
    }
    Input input =
        new PlannedInput(
            plan,
            plan(JobFiles.VALIDATION_PLAN),
            settings,
            recipe,
            conf,
            new ParsedCache(heap(CACHE_SHARE_OF_HEAP), scratch),
            vitals::beat);
    return new Worker(
        input,
        encoding -> {
          Model model = model(encoding, workerThreads(), settings.get(Options.WORKER_GPUS));
          return method(
              new Workshop(settings, model, input, dialer, vitals),
              new ModelExport(
                  ModelCard.draft(settings, model, plan.schema(), encoding),
                  model.tables(),
                  disk,
                  heap(EXPORT_SHARE_OF_HEAP),
                  scratch,
                  vitals::beat));
        },
        disk,
        vitals,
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
            vitals);
    Model model = model(encoding, 1, 0);
    boolean fresh = recipe.inherited() == null;
    if (model.learner() instanceof PassTrainer trainer) {
      return new Hub(
          () -> fresh ? new byte[0] : resume(model, trainer),
          floor -> new Merging(floor, trainer, settings.get(Options.SEED), background),
          background,
          reporter);
    }
    if (recipe.work() == Work.BOOSTING) {
      return new Hub(
          () -> fresh ? new byte[0] : saved().bytes(),
          floor -> new Grouping(floor, host, settings, vitals),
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
                          vitals.beat();
                        }),
        background,
        reporter);
  }

  private Method method(Workshop shop, ModelExport export) {
    return switch (recipe.work()) {
      case PASSES -> new PassMethod(shop, export);
      case BOOSTING -> new BoostingMethod(shop, export);
      default -> new GradientMethod(shop, export);
    };
  }

  private Model model(Encoding encoding, int threads, int gpus) {
    return Learners.load(
        settings.get(Options.MODEL),
        settings.pairs(Options.PARAM),
        Learners.shapeOf(encoding, threads, gpus),
        Assembly.class.getClassLoader());
  }

  /** Threads may change the order of sums, so a job that must repeat exactly has one. */
  private int workerThreads() {
    boolean repeatable =
        recipe.work() == Work.PASSES
            || (recipe.work() == Work.GRADIENT && Discipline.of(settings) == Discipline.SYNC);
    return repeatable ? 1 : settings.get(Options.WORKER_CORES);
  }

  private byte[] resume(Model model, PassTrainer trainer) throws IOException {
    Map<String, float[]> tables = new HashMap<>();
    saved()
        .forEachRow(model, (table, key, row) -> tables.put(model.tables().get(table).name(), row));
    return Passes.pack(trainer.resume(table -> requireNonNull(tables.get(table.name()))));
  }

  private Predictor predictor() {
    try {
      return new Predictor(
          saved(),
          workerThreads(),
          settings.get(Options.WORKER_GPUS),
          Assembly.class.getClassLoader());
    } catch (IOException e) {
      throw new FatalException(e);
    }
  }

  /** The files are on the local disk, so reading them again would go no better. */
  private SavedModel saved() {
    try {
      return SavedModel.open(files.resolve(JobFiles.SAVED_MODEL), vitals::beat);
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
