package io.weft.engine;

import io.weft.api.Learner;
import io.weft.core.control.Assignment;
import io.weft.core.job.JobType;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.task.Server;
import io.weft.engine.aggregator.Aggregator;
import io.weft.engine.boost.BoostingGroupCoordinator;
import io.weft.engine.boost.BoostingLearner;
import io.weft.engine.boost.BoostingWorker;
import io.weft.engine.input.Encoder;
import io.weft.engine.model.SavedModel;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.table.Parameters;
import java.io.IOException;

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
        () -> startsAfresh() ? new byte[0] : context.saved().get().bytes(),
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
  public String export(WorkerContext context, Assignment.Export export) throws IOException {
    byte[] booster = stateIn(context, export.checkpoint());
    return context.export().write(export.folder(), out -> out.write(booster));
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
  Parameters finish(WorkerContext context, byte[] state) {
    ((BoostingLearner) context.model().learner()).restore(state);
    return context.newParameters();
  }

  @Override
  void restore(Learner learner, SavedModel saved) throws IOException {
    ((BoostingLearner) learner).restore(saved.bytes());
  }
}
