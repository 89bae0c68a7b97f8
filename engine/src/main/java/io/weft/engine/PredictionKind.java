package io.weft.engine;

import com.google.common.base.Suppliers;
import io.weft.core.job.JobFiles;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.Disk;
import io.weft.core.training.TrainingMethod;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.ModelSource;
import io.weft.engine.model.Predictor;
import io.weft.engine.predict.PredictionColumns;
import io.weft.engine.predict.PredictionHandler;
import io.weft.engine.predict.ServedPrediction;
import io.weft.engine.worker.Worker;
import io.weft.models.Model;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** {@code predict}: workers score rows with a saved model. */
record PredictionKind() implements ScoringKind {
  @Override
  public Worker.Handler handler(TaskFactory factory, Disk disk, Dialer dialer, Executor thread)
      throws IOException {
    Settings settings = factory.settings();
    InputPlan plan = factory.plan(JobFiles.INPUT_PLAN);
    ModelSource source = factory.savedModel(JobFiles.SAVED_MODEL);
    ModelCard card = source.card();
    ClassLoader loader = TaskFactory.class.getClassLoader();
    Model model = Learners.load(card, 1, 0, loader);
    int gpus = settings.get(Options.WORKER_GPUS);
    // A lane for each core. But a GPU serves one thread, and a booster is too large to copy, so
    // those use the cores within a batch.
    int lanes =
        gpus > 0 || card.work() == TrainingMethod.BOOSTING ? 1 : settings.get(Options.WORKER_CORES);
    int threads = settings.get(Options.WORKER_CORES) / lanes;
    Function<Supplier<ScoringModel>, PredictionHandler> handlers =
        scoring ->
            new PredictionHandler(
                (lane, sink) ->
                    Scan.lane(
                        plan,
                        factory.conf().get(),
                        lane,
                        settings.get(Options.MAX_BAD_ROWS),
                        factory.monitor()::markProgress,
                        sink),
                PredictionColumns.of(
                    settings.get(Options.OUTPUT_FORMAT),
                    plan.layout(),
                    card.target(),
                    Predictor.valueNames(card, model.learner().scoresPerRow())),
                Suppliers.memoize(
                    () -> Stream.generate(scoring.get()::newPredictor).limit(lanes).toList()),
                disk,
                factory.monitor());
    return settings.get(Options.SERVERS) == 0
        ? handlers.apply(() -> factory.localModel(JobFiles.SAVED_MODEL, threads, gpus))
        : new ServedPrediction(
            dialer,
            model.tables(),
            factory.monitor(),
            thread,
            weights -> handlers.apply(() -> ScoringModel.of(card, weights, threads, gpus, loader)));
  }
}
