package io.weft.engine;

import io.weft.api.PassTrainer;
import io.weft.api.Values;
import io.weft.core.control.Duty;
import io.weft.core.control.FatalException;
import io.weft.core.control.LaneCensus;
import io.weft.core.net.Link;
import io.weft.core.settings.Options;
import io.weft.engine.model.ModelExport;
import io.weft.engine.rounds.HubLink;
import io.weft.engine.rounds.Note;
import io.weft.engine.rounds.Passes;
import io.weft.engine.rounds.RoundsMethod;
import io.weft.engine.rows.Activity;
import io.weft.engine.rows.Workshop;
import io.weft.ps.table.Parameters;
import java.io.IOException;

/** A worker's side of passes. */
final class PassMethod extends RoundsMethod {
  private final PassTrainer trainer;
  private final ModelExport export;

  PassMethod(Workshop shop, ModelExport export) {
    super(shop, export.disk());
    this.trainer = (PassTrainer) shop.model().learner();
    this.export = export;
  }

  @Override
  public Activity train(Duty.Train duty, long term) {
    return HubLink.open(
        shop,
        duty,
        term,
        (hub, note, state) -> {
          if (note instanceof Note.Pass pass) {
            double[] numbers = Passes.unpack(state);
            duty.lanes().stream()
                .filter(lane -> pass.lanes().contains(lane.lane()))
                .forEach(lane -> scan(hub, pass.round(), lane, numbers));
          }
        });
  }

  @Override
  public String export(Duty.Export duty) throws IOException {
    return export.fromValues(restore(stateIn(duty.checkpoint())), duty.folder());
  }

  @Override
  protected Values restore(byte[] state) {
    Parameters weights = shop.newParameters();
    weights.zero();
    try {
      trainer.finish(Passes.unpack(state), weights);
    } catch (IllegalArgumentException e) {
      throw new FatalException(e);
    }
    return weights;
  }

  private void scan(Link hub, int round, LaneCensus lane, double[] state) {
    long began = shop.vitals().nowNanos();
    shop.vitals().begin();
    double[] value =
        trainer.scan(
            state,
            shop.scan(lane),
            Passes.random(shop.settings().get(Options.SEED), round, lane.lane()));
    new Note.Scanned(round, lane.lane(), lane.trainingRows()).sendOn(hub, Passes.pack(value));
    shop.vitals().count(lane.trainingRows(), shop.vitals().nowNanos() - began);
    shop.vitals().rest();
  }
}
