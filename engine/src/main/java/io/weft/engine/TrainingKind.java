package io.weft.engine;

import io.weft.api.Learner;
import io.weft.api.Trainer;
import io.weft.core.features.Encoding;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.Background;
import io.weft.core.task.Disk;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.task.Server;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.TrainingMethod;
import io.weft.data.cache.ParsedCache;
import io.weft.data.plan.InputPlan;
import io.weft.engine.boost.BoostedTrees;
import io.weft.engine.input.Encoder;
import io.weft.engine.input.Input;
import io.weft.engine.input.PlannedInput;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.ModelExport;
import io.weft.engine.model.Predictor;
import io.weft.engine.model.SavedModel;
import io.weft.engine.worker.TrainingHandler;
import io.weft.engine.worker.Worker;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.Model;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A kind of job that trains a model: its server, its workers' strategy, and how the model sees
 * rows. A new way of training is a {@link TrainingMethod}, a subclass, and a line in each of {@link
 * #of} and {@link #methodOf}. An instance serves one task, on that task's thread.
 */
public abstract non-sealed class TrainingKind implements BuiltInKind, TrainingHandler.Strategy {
  private static final double CACHE_SHARE_OF_HEAP = 0.4;
  private static final double EXPORT_SHARE_OF_HEAP = 0.15;

  /**
   * What a server is made from.
   *
   * @param saved opens the model that the job starts from; not called if there is none
   * @param host the name by which workers reach the server
   */
  public record ServerContext(
      Settings settings,
      Model model,
      Encoding encoding,
      Supplier<SavedModel> saved,
      String host,
      Background background,
      Server.Reporter reporter) {}

  final JobType.Training training;
  private final Encoder.Style style;

  TrainingKind(JobType.Training training, Encoder.Style style) {
    this.training = training;
    this.style = style;
  }

  public static TrainingKind of(JobType.Training training) {
    return switch (training.method()) {
      case GRADIENT -> new GradientKind(training);
      case PASSES -> new PassesKind(training);
      case BOOSTING -> new BoostingKind(training);
    };
  }

  /** How a model is trained. The client asks once, and the job's type carries the answer. */
  public static TrainingMethod methodOf(Learner learner) {
    if (learner instanceof BoostedTrees) {
      return TrainingMethod.BOOSTING;
    }
    return learner instanceof Trainer ? TrainingMethod.GRADIENT : TrainingMethod.PASSES;
  }

  /**
   * Prepares a saved model for scoring. If the model is a user's own class, {@code loader} must be
   * able to load it.
   */
  public static Predictor predictor(SavedModel saved, int threads, int gpus, ClassLoader loader)
      throws IOException {
    return predictors(saved, 1, threads, gpus, loader).get(0);
  }

  /** The same for so many threads that each score rows of their own. */
  static List<Predictor> predictors(
      SavedModel saved, int count, int threads, int gpus, ClassLoader loader) throws IOException {
    ModelCard card = saved.card();
    TrainingKind kind = of(new JobType.Training(card.work(), card.target(), card.encoding()));
    List<Predictor> all = new ArrayList<>();
    while (all.size() < count) {
      Model model =
          Learners.load(card.model(), card.params(), Learners.shapeOf(card, threads, gpus), loader);
      kind.restore(model.learner(), saved);
      Encoder encoder = Encoder.forSavedModel(kind.style, card.schema(), card.encoding());
      all.add(
          all.isEmpty()
              ? new Predictor(saved, model, encoder)
              : all.get(0).forAnotherThread(model, encoder));
    }
    return all;
  }

  public abstract Server server(ServerContext context);

  /**
   * Whether every run must give the same model, bit for bit. If so a learner computes on one
   * thread, since more threads may change the order of sums, and the worker's cores take whole
   * lanes.
   */
  boolean mustRepeatExactly(Settings settings) {
    return false;
  }

  /** Gives a learner whatever part of a saved model does not lie in tables. */
  void restore(Learner learner, SavedModel saved) throws IOException {}

  /** False for a job that starts from a saved model. */
  final boolean startsAfresh() {
    return training.inherited() == null;
  }

  @Override
  public final Worker.Handler handler(TaskFactory factory, Disk disk, Dialer dialer)
      throws IOException {
    Settings settings = factory.settings();
    ProgressMonitor monitor = factory.monitor();
    InputPlan plan = factory.plan(JobFiles.INPUT_PLAN);
    Input input =
        new PlannedInput(
            plan,
            settings.get(Options.VALIDATION).isEmpty()
                ? plan.withoutFiles()
                : factory.plan(JobFiles.VALIDATION_PLAN),
            settings,
            training,
            style,
            factory.conf().get(),
            new ParsedCache(heap(CACHE_SHARE_OF_HEAP), factory.scratch()),
            monitor::markProgress);
    int threads = mustRepeatExactly(settings) ? 1 : settings.get(Options.WORKER_CORES);
    TaskThreads cores = new TaskThreads(settings.get(Options.WORKER_CORES));
    int gpus = settings.get(Options.WORKER_GPUS);
    int learners = mustRepeatExactly(settings) && gpus == 0 ? cores.count() : 1;
    return new TrainingHandler(
        this,
        input,
        cores,
        encoding -> {
          List<Model> copies =
              Stream.generate(() -> factory.model(encoding, threads, gpus))
                  .limit(learners)
                  .toList();
          Model model = copies.get(0);
          ModelCard card =
              ModelCard.draft(settings, model, training.method(), plan.schema(), encoding);
          long memory = heap(EXPORT_SHARE_OF_HEAP);
          ModelExport export =
              new ModelExport(
                  card, model.tables(), disk, memory, factory.scratch(), monitor::markProgress);
          return new WorkerContext(
              settings,
              model,
              input,
              dialer,
              monitor,
              export,
              cores,
              copies.stream().map(Model::learner).toList());
        });
  }

  static long heap(double share) {
    return (long) (Runtime.getRuntime().maxMemory() * share);
  }
}
