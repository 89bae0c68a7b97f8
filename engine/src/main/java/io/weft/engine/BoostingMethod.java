package io.weft.engine;

import io.weft.api.Values;
import io.weft.core.control.Duty;
import io.weft.engine.boost.BoostedTrees;
import io.weft.engine.boost.Boosting;
import io.weft.engine.model.ModelExport;
import io.weft.engine.rounds.HubLink;
import io.weft.engine.rounds.RoundsMethod;
import io.weft.engine.rows.Activity;
import io.weft.engine.rows.Workshop;
import java.io.IOException;

/** Training with XGBoost. */
final class BoostingMethod extends RoundsMethod {
  private final ModelExport export;

  BoostingMethod(Workshop shop, ModelExport export) {
    super(shop, export.disk());
    this.export = export;
  }

  @Override
  public Activity train(Duty.Train duty, long term) {
    return HubLink.open(shop, duty, term, new Boosting(shop, export.card().schema(), duty));
  }

  @Override
  public String export(Duty.Export duty) throws IOException {
    byte[] booster = stateIn(duty.checkpoint());
    return export.write(duty.folder(), out -> out.write(booster));
  }

  @Override
  protected Values restore(byte[] state) {
    ((BoostedTrees) shop.model().learner()).restore(state);
    return shop.newParameters();
  }
}
