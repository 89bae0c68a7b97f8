package io.weft.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Options;
import io.weft.core.task.Disk;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LaneRowCounts;
import io.weft.data.plan.InputPlan;
import io.weft.engine.gradient.GradientValidation;
import io.weft.engine.input.Input;
import io.weft.engine.input.PlannedInput;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.ModelExport;
import io.weft.engine.model.WeightSource;
import io.weft.engine.validation.GroupAuc;
import io.weft.engine.validation.ValidationPass;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.Worker;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.Model;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * {@code evaluate}: workers read and score labelled rows exactly as they do a training job's
 * validation rows, for each of the job's models in turn.
 */
record EvaluationKind(JobType.Evaluation job) implements ScoringKind {
  @Override
  public Worker.Handler handler(TaskFactory factory, Disk disk, Dialer dialer, Executor thread) {
    return new Handler(job, factory, disk, dialer);
  }

  private static final class Handler implements Worker.Handler {
    private final JobType.Evaluation job;
    private final TaskFactory factory;
    private final Disk disk;
    private final Dialer dialer;
    private final TaskThreads cores;
    private final Map<String, Prepared> models = new HashMap<>();

    /** One model, and the rows as it reads them. */
    private record Prepared(WorkerContext context, Supplier<WeightSource> weights) {}

    Handler(JobType.Evaluation job, TaskFactory factory, Disk disk, Dialer dialer) {
      this.job = job;
      this.factory = factory;
      this.disk = disk;
      this.dialer = dialer;
      cores = new TaskThreads(factory.settings().get(Options.WORKER_CORES));
    }

    @Override
    public Activity start(Message.Orders orders, Consumer<PassResult> onDone) throws IOException {
      if (!(orders.assignment() instanceof Assignment.Evaluate evaluate)) {
        return Activity.NONE;
      }
      Prepared model = models.get(evaluate.model());
      if (model == null) {
        model =
            prepare(
                job.models().stream()
                    .filter(each -> each.name().equals(evaluate.model()))
                    .findAny()
                    .orElseThrow());
        models.put(evaluate.model(), model);
      }
      Input input = model.context().input();
      if (evaluate.step() instanceof Assignment.Survey survey) {
        input.hold(survey.lanes());
        onDone.accept(
            new PassResult.Surveyed(cores.map(survey.lanes(), (core, lane) -> input.survey(lane))));
      } else if (evaluate.step() instanceof Assignment.Validate validate) {
        input.hold(LaneRowCounts.numbers(validate.lanes()));
        if (validate.servers() != null) {
          return new GradientValidation(model.context(), validate, orders.term(), onDone).open();
        }
        onDone.accept(
            new ValidationPass(model.context(), validate, orders.term())
                .scoreAll(model.weights().get()));
      } else if (evaluate.step() instanceof Assignment.MeasureGroups groups) {
        new GroupAuc(disk, factory.monitor()).measure(groups).ifPresent(onDone);
      }
      return Activity.NONE;
    }

    private Prepared prepare(JobType.Evaluation.Measured measured) throws IOException {
      ModelCard card = factory.savedModel(measured.name()).card();
      int gpus = factory.settings().get(Options.WORKER_GPUS);
      ScoringModel local =
          measured.isServed() ? null : factory.localModel(measured.name(), cores.count(), gpus);
      Model model =
          local == null
              ? Learners.load(card, cores.count(), gpus, TaskFactory.class.getClassLoader())
              : local.newModel();
      InputPlan plan =
          factory.plan(
              measured.name().equals(JobFiles.SAVED_MODEL)
                  ? JobFiles.INPUT_PLAN
                  : JobFiles.VALIDATION_PLAN);
      TrainingKind kind = TrainingKind.of(card);
      PlannedInput input =
          kind.input(factory, plan.withoutFiles(), plan, 1.0 / job.models().size());
      input.adoptSaved(card.encoding());
      ModelExport export =
          new ModelExport(
              card,
              model.tables(),
              disk,
              ModelExport.MOST_IN_ONE_FILE,
              factory.monitor()::markProgress);
      return new Prepared(
          new WorkerContext(factory.settings(), model, input, dialer, factory.monitor(), export),
          Suppliers.memoize(() -> requireNonNull(local).newWeights()));
    }
  }
}
