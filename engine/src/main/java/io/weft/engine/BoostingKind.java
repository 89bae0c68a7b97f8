package io.weft.engine;

import io.weft.api.Learner;
import io.weft.core.control.Assignment;
import io.weft.core.job.JobType;
import io.weft.core.settings.Features;
import io.weft.core.settings.Options;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.task.Server;
import io.weft.core.training.EpochScore;
import io.weft.engine.aggregator.Aggregator;
import io.weft.engine.aggregator.AggregatorState;
import io.weft.engine.boost.BoostingGroupCoordinator;
import io.weft.engine.boost.BoostingLearner;
import io.weft.engine.boost.BoostingWorker;
import io.weft.engine.input.Encoder;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.table.Parameters;
import java.io.IOException;
import java.util.Map;

/**
 * The workers boost trees together with XGBoost, over XGBoost's own connections. The aggregator
 * forms their group and keeps the newest booster.
 */
final class BoostingKind extends AggregatingKind {
  BoostingKind(JobType.Training training) {
    super(training, Encoder.Style.NUMBERED);
  }

  @Override
  public Server server(ServerContext context) {
    BoostingLearner learner = (BoostingLearner) context.model().learner();
    ProgressMonitor monitor = context.background().monitor();
    return new Aggregator(
        () -> context.saved() == null ? new byte[0] : context.saved().local().bytes(),
        aggregator ->
            new BoostingGroupCoordinator(
                aggregator, learner, context.host(), context.settings(), monitor),
        context.background(),
        context.reporter());
  }

  @Override
  public Activity train(WorkerContext context, Assignment.Train train, long term) {
    return new BoostingWorker(context, train, term).open();
  }

  @Override
  String write(
      WorkerContext context,
      Assignment.Export export,
      AggregatorState state,
      Parameters weights,
      Map<String, Double> importance)
      throws IOException {
    return context.export().fromBytes(export, toSave(context, state), importance);
  }

  @Override
  public boolean hasPeers() {
    return true;
  }

  /** XGBoost holds the trees and its own copy of the rows. */
  @Override
  public boolean usesNativeMemory() {
    return true;
  }

  @Override
  Parameters finish(WorkerContext context, AggregatorState state) {
    ((BoostingLearner) context.model().learner()).restore(toSave(context, state));
    return context.newParameters();
  }

  /**
   * The booster up to its best round. A job of release 0.1.0 saves the bytes that it would have.
   */
  private static byte[] toSave(WorkerContext context, AggregatorState state) {
    return context.settings().get(Options.FEATURES) == Features.FIRST_RELEASE
        ? state.bytes()
        : ((BoostingLearner) context.model().learner())
            .toSave(state.bytes(), state.scores().size() - EpochScore.best(state.scores()));
  }

  @Override
  void restore(Learner learner, byte[] saved) {
    ((BoostingLearner) learner).restore(saved);
  }
}
