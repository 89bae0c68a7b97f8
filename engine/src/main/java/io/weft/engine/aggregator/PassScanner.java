package io.weft.engine.aggregator;

import com.google.common.collect.Lists;
import io.weft.api.PassTrainer;
import io.weft.core.control.Assignment;
import io.weft.core.net.Link;
import io.weft.core.settings.Options;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.worker.WorkerContext;
import java.util.List;

/** A worker's side of passes: it scans those of its lanes that the aggregator asks for. */
public final class PassScanner extends AggregatorLink {
  private final ScannedLanes rows;

  public PassScanner(WorkerContext context, Assignment.Train train, long term, ScannedLanes rows) {
    super(context, train, term);
    this.rows = rows;
    rows.hold(LaneRowCounts.numbers(train.lanes()));
  }

  @Override
  protected void onMessage(Link aggregator, AggregatorMessage message, byte[] bytes) {
    if (message instanceof AggregatorMessage.Pass pass) {
      double[] state = PassNumbers.unpack(bytes);
      List<LaneRowCounts> due =
          train.lanes().stream().filter(lane -> pass.lanes().contains(lane.lane())).toList();
      Lists.partition(due, context.learners().size())
          .forEach(lanes -> scan(aggregator, pass.round(), lanes, state));
    }
  }

  private void scan(Link aggregator, int round, List<LaneRowCounts> lanes, double[] state) {
    ProgressMonitor monitor = context.monitor();
    long began = monitor.nowNanos();
    monitor.markBusy();
    long seed = context.settings().get(Options.SEED);
    List<double[]> values =
        context.compute(
            lanes,
            (learner, lane) ->
                ((PassTrainer) context.learners().get(learner))
                    .scan(state, rows.of(lane), PassNumbers.random(seed, round, lane.lane())));
    for (int i = 0; i < lanes.size(); i++) {
      new AggregatorMessage.Scanned(round, lanes.get(i).lane(), lanes.get(i).trainingRows())
          .sendOn(aggregator, PassNumbers.pack(values.get(i)));
    }
    monitor.countRows(
        lanes.stream().mapToLong(LaneRowCounts::trainingRows).sum(), monitor.nowNanos() - began);
    monitor.markIdle();
  }
}
