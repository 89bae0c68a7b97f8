package io.weft.engine;

import io.weft.api.Values;
import io.weft.core.control.Assignment;
import io.weft.engine.aggregator.AggregatingStrategy;
import io.weft.engine.aggregator.AggregatorLink;
import io.weft.engine.boost.BoostedTrees;
import io.weft.engine.boost.BoostingWorker;
import io.weft.engine.model.ModelExport;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.WorkerContext;
import java.io.IOException;

/** Training with XGBoost. */
final class BoostingStrategy extends AggregatingStrategy {
  private final ModelExport export;

  BoostingStrategy(WorkerContext shop, ModelExport export) {
    super(shop, export.disk());
    this.export = export;
  }

  @Override
  public Activity train(Assignment.Train duty, long term) {
    return AggregatorLink.open(
        shop, duty, term, new BoostingWorker(shop, export.card().schema(), duty));
  }

  @Override
  public String export(Assignment.Export duty) throws IOException {
    byte[] booster = stateIn(duty.checkpoint());
    return export.write(duty.folder(), out -> out.write(booster));
  }

  @Override
  protected Values restore(byte[] state) {
    ((BoostedTrees) shop.model().learner()).restore(state);
    return shop.newParameters();
  }
}
