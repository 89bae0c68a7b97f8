package io.weft.engine.aggregator;

import io.weft.api.PassTrainer;
import io.weft.core.control.Assignment;
import io.weft.core.net.Link;
import io.weft.core.settings.Options;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.worker.WorkerContext;
import java.util.random.RandomGenerator;

/** A worker's side of passes: it scans those of its lanes that the aggregator asks for. */
public final class PassScanner extends AggregatorLink {
  public PassScanner(WorkerContext context, Assignment.Train train, long term) {
    super(context, train, term);
  }

  @Override
  protected void onMessage(Link aggregator, AggregatorMessage message, byte[] bytes) {
    if (message instanceof AggregatorMessage.Pass pass) {
      double[] state = PassNumbers.unpack(bytes);
      train.lanes().stream()
          .filter(lane -> pass.lanes().contains(lane.lane()))
          .forEach(lane -> scan(aggregator, pass.round(), lane, state));
    }
  }

  private void scan(Link aggregator, int round, LaneRowCounts lane, double[] state) {
    ProgressMonitor monitor = context.monitor();
    long began = monitor.nowNanos();
    monitor.markBusy();
    RandomGenerator random =
        PassNumbers.random(context.settings().get(Options.SEED), round, lane.lane());
    double[] value =
        ((PassTrainer) context.model().learner()).scan(state, context.scan(lane), random);
    new AggregatorMessage.Scanned(round, lane.lane(), lane.trainingRows())
        .sendOn(aggregator, PassNumbers.pack(value));
    monitor.countRows(lane.trainingRows(), monitor.nowNanos() - began);
    monitor.markIdle();
  }
}
