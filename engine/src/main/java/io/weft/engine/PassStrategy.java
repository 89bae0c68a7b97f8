package io.weft.engine;

import io.weft.api.PassTrainer;
import io.weft.api.Values;
import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.net.Link;
import io.weft.core.settings.Options;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.aggregator.AggregatingStrategy;
import io.weft.engine.aggregator.AggregatorLink;
import io.weft.engine.aggregator.AggregatorMessage;
import io.weft.engine.aggregator.PassNumbers;
import io.weft.engine.model.ModelExport;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.table.Parameters;
import java.io.IOException;

/** A worker's side of passes. */
final class PassStrategy extends AggregatingStrategy {
  private final PassTrainer trainer;
  private final ModelExport export;

  PassStrategy(WorkerContext shop, ModelExport export) {
    super(shop, export.disk());
    this.trainer = (PassTrainer) shop.model().learner();
    this.export = export;
  }

  @Override
  public Activity train(Assignment.Train duty, long term) {
    return AggregatorLink.open(
        shop,
        duty,
        term,
        (hub, message, state) -> {
          if (message instanceof AggregatorMessage.Pass pass) {
            double[] numbers = PassNumbers.unpack(state);
            duty.lanes().stream()
                .filter(lane -> pass.lanes().contains(lane.lane()))
                .forEach(lane -> scan(hub, pass.round(), lane, numbers));
          }
        });
  }

  @Override
  public String export(Assignment.Export duty) throws IOException {
    return export.fromValues(restore(stateIn(duty.checkpoint())), duty.folder());
  }

  @Override
  protected Values restore(byte[] state) {
    Parameters weights = shop.newParameters();
    weights.zero();
    try {
      trainer.finish(PassNumbers.unpack(state), weights);
    } catch (IllegalArgumentException e) {
      throw new FatalException(e);
    }
    return weights;
  }

  private void scan(Link hub, int round, LaneRowCounts lane, double[] state) {
    long began = shop.monitor().nowNanos();
    shop.monitor().markBusy();
    double[] value =
        trainer.scan(
            state,
            shop.scan(lane),
            PassNumbers.random(shop.settings().get(Options.SEED), round, lane.lane()));
    new AggregatorMessage.Scanned(round, lane.lane(), lane.trainingRows())
        .sendOn(hub, PassNumbers.pack(value));
    shop.monitor().countRows(lane.trainingRows(), shop.monitor().nowNanos() - began);
    shop.monitor().markIdle();
  }
}
