package io.weft.engine;

import io.weft.api.PassTrainer;
import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.Server;
import io.weft.engine.aggregator.Aggregator;
import io.weft.engine.aggregator.AggregatorState;
import io.weft.engine.aggregator.PassAggregation;
import io.weft.engine.aggregator.PassNumbers;
import io.weft.engine.aggregator.PassScanner;
import io.weft.engine.aggregator.ScannedLanes;
import io.weft.engine.input.Encoder;
import io.weft.engine.model.SavedModel;
import io.weft.engine.model.SavedWeights;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.Model;
import io.weft.ps.table.Parameters;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * In each round the workers reduce every lane to a few numbers, and the aggregator merges those
 * into the next state. k-means and PCA work so, as does a user's own {@link PassTrainer}.
 */
final class PassesKind extends AggregatingKind {
  private static final double MATRIX_SHARE_OF_HEAP = 0.25;

  private @Nullable ScannedLanes rows;

  PassesKind(JobType.Training training) {
    super(training, Encoder.Style.IMPUTED);
  }

  @Override
  public Server server(ServerContext context) {
    PassTrainer trainer = (PassTrainer) context.model().learner();
    long seed = context.settings().get(Options.SEED);
    return new Aggregator(
        () ->
            context.saved() == null
                ? new byte[0]
                : resume(context.model(), context.saved().local()),
        aggregator -> new PassAggregation(aggregator, trainer, seed, context.background()),
        context.background(),
        context.reporter());
  }

  @Override
  public Activity train(WorkerContext context, Assignment.Train train, long term) {
    if (rows == null) {
      rows = new ScannedLanes(context, heap(MATRIX_SHARE_OF_HEAP));
    }
    return new PassScanner(context, train, term, rows).open();
  }

  @Override
  String write(
      WorkerContext context,
      Assignment.Export export,
      AggregatorState state,
      Parameters weights,
      Map<String, Double> importance)
      throws IOException {
    return context.export().fromDense(export, weights, importance);
  }

  @Override
  Parameters finish(WorkerContext context, AggregatorState state) {
    Parameters weights = context.newParameters();
    weights.zero();
    try {
      ((PassTrainer) context.model().learner()).finish(PassNumbers.unpack(state.bytes()), weights);
    } catch (IllegalArgumentException e) {
      throw new FatalException(e);
    }
    return weights;
  }

  @Override
  boolean mustRepeatExactly(Settings settings) {
    return true;
  }

  private static byte[] resume(Model model, SavedModel saved) throws IOException {
    return PassNumbers.pack(
        ((PassTrainer) model.learner()).resume(new SavedWeights(saved, model).denseTables()));
  }
}
