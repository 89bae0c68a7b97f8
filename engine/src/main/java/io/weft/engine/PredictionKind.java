package io.weft.engine;

import com.google.common.base.Suppliers;
import io.weft.core.FatalException;
import io.weft.core.job.JobFiles;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Options;
import io.weft.core.task.Disk;
import io.weft.core.training.TrainingMethod;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import io.weft.engine.model.Predictor;
import io.weft.engine.model.SavedModel;
import io.weft.engine.worker.PredictionHandler;
import io.weft.engine.worker.Worker;
import java.io.IOException;
import java.util.List;

/** {@code predict}: workers score rows with a saved model. There is no server. */
record PredictionKind() implements BuiltInKind {
  @Override
  public Worker.Handler handler(TaskFactory factory, Disk disk, Dialer dialer) throws IOException {
    InputPlan plan = factory.plan(JobFiles.INPUT_PLAN);
    int maxBadRows = factory.settings().get(Options.MAX_BAD_ROWS);
    return new PredictionHandler(
        (lane, sink) ->
            Scan.lane(
                plan,
                factory.conf().get(),
                lane,
                maxBadRows,
                factory.monitor()::markProgress,
                sink),
        plan.idNames(),
        Suppliers.memoize(() -> predictors(factory)),
        disk,
        factory.monitor());
  }

  /** The model's weights are memory-mapped, and so lie outside the heap. */
  @Override
  public boolean usesNativeMemory() {
    return true;
  }

  /**
   * One for each core. But a GPU serves one thread, and a booster is too large to copy, so those
   * use the cores within a batch.
   */
  private static List<Predictor> predictors(TaskFactory factory) {
    int cores = factory.settings().get(Options.WORKER_CORES);
    int gpus = factory.settings().get(Options.WORKER_GPUS);
    try {
      SavedModel saved = factory.savedModel();
      int count = gpus > 0 || saved.card().work() == TrainingMethod.BOOSTING ? 1 : cores;
      return TrainingKind.predictors(
          saved, count, cores / count, gpus, TaskFactory.class.getClassLoader());
    } catch (IOException e) {
      throw new FatalException(e);
    }
  }
}
