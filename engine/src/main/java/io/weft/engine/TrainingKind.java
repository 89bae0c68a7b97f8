package io.weft.engine;

import static java.util.Objects.requireNonNull;

import io.weft.api.Learner;
import io.weft.api.Trainer;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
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
import io.weft.engine.model.ModelSource;
import io.weft.engine.validation.GroupAuc;
import io.weft.engine.worker.TrainingHandler;
import io.weft.engine.worker.Worker;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.Model;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A kind of job that trains a model: its server, its workers' strategy, and how the model sees
 * rows. A new way of training is a {@link TrainingMethod}, a subclass, and a line in each of {@link
 * #of} and {@link #methodOf}. An instance serves one task, on that task's thread.
 */
public abstract non-sealed class TrainingKind implements BuiltInKind, TrainingHandler.Strategy {
  private static final double CACHE_SHARE_OF_HEAP = 0.4;

  /**
   * What a server is made from.
   *
   * @param saved the model that the job starts from; null if there is none
   * @param host the name by which workers reach the server
   */
  public record ServerContext(
      Settings settings,
      Model model,
      Encoding encoding,
      @Nullable ModelSource saved,
      String host,
      Background background,
      Server.Reporter reporter) {}

  final JobType.Training training;
  final Encoder.Style style;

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

  /** The kind of job that made a saved model. */
  static TrainingKind of(ModelCard card) {
    return of(new JobType.Training(card.work(), card.target(), card.encoding()));
  }

  /** How a model is trained. The client asks once, and the job's type carries the answer. */
  public static TrainingMethod methodOf(Learner learner) {
    if (learner instanceof BoostedTrees) {
      return TrainingMethod.BOOSTING;
    }
    return learner instanceof Trainer ? TrainingMethod.GRADIENT : TrainingMethod.PASSES;
  }

  public abstract Server server(ServerContext context);

  @Override
  public final Server server(
      TaskFactory factory,
      @Nullable Encoding encoding,
      String host,
      Background background,
      Server.Reporter reporter) {
    Encoding known = requireNonNull(encoding);
    return server(
        new ServerContext(
            factory.settings(),
            factory.model(known, 1, 0),
            known,
            initial(factory),
            host,
            background,
            reporter));
  }

  @Override
  public final Optional<PassResult> measureGroups(
      WorkerContext context, Assignment.MeasureGroups groups) {
    return new GroupAuc(context.export().disk(), context.monitor()).measure(groups);
  }

  /**
   * Whether every run must give the same model, bit for bit. If so a learner computes on one
   * thread, since more threads may change the order of sums, and the worker's cores take whole
   * lanes.
   */
  boolean mustRepeatExactly(Settings settings) {
    return false;
  }

  /** Gives a learner whatever part of a saved model does not lie in tables. */
  void restore(Learner learner, byte[] saved) {}

  /** The rows of these plans, in so large a share of the memory that a worker has for them. */
  final PlannedInput input(
      TaskFactory factory, InputPlan trainingPlan, InputPlan validationPlan, double share) {
    return new PlannedInput(
        trainingPlan,
        validationPlan,
        factory.settings(),
        training,
        style,
        factory.conf().get(),
        new ParsedCache(heap(share * CACHE_SHARE_OF_HEAP), factory.scratch()),
        factory.monitor()::markProgress);
  }

  private @Nullable ModelSource initial(TaskFactory factory) {
    return training.inherited() == null ? null : factory.savedModel(JobFiles.SAVED_MODEL);
  }

  @Override
  public final Worker.Handler handler(
      TaskFactory factory, Disk disk, Dialer dialer, Executor thread) throws IOException {
    Settings settings = factory.settings();
    ProgressMonitor monitor = factory.monitor();
    InputPlan plan = factory.plan(JobFiles.INPUT_PLAN);
    Input input =
        input(
            factory,
            plan,
            settings.get(Options.VALIDATION).isEmpty()
                ? plan.withoutFiles()
                : factory.plan(JobFiles.VALIDATION_PLAN),
            1);
    ModelSource initial = initial(factory);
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
              ModelCard.draft(
                  settings,
                  model,
                  training.method(),
                  plan.schema(),
                  encoding,
                  plan.layout().fileColumns(),
                  initial == null ? null : initial.card());
          ModelExport export =
              new ModelExport(
                  card, model.tables(), disk, ModelExport.MOST_IN_ONE_FILE, monitor::markProgress);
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
