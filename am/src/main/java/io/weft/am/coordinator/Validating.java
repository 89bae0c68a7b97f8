package io.weft.am.coordinator;

import io.weft.core.control.Duty;
import io.weft.core.control.Encoding;
import io.weft.core.control.LaneScores;
import io.weft.core.control.PassResult;

/** The workers score the validation rows against servers that hold exactly the last checkpoint. */
final class Validating implements Phase {
  private final Parts parts;
  private final Training training;
  private final Duty.Servers servers;
  private final CheckpointRef checkpoint;
  private final LanePass<LaneScores> pass;

  Validating(Parts parts, Training training, Duty.Servers servers, CheckpointRef checkpoint) {
    this.parts = parts;
    this.training = training;
    this.servers = servers;
    this.checkpoint = checkpoint;
    this.pass = new LanePass<>(parts, LanePass.FEW_AT_ONCE);
  }

  @Override
  public Phase advance() {
    Census census = training.census();
    if (census.validationRows() == 0) {
      return new Exporting(parts, census, checkpoint, null);
    }
    if (!servers.equals(parts.servers().serving())) {
      // The servers may have to fall back to an earlier checkpoint than the last.
      return training;
    }
    for (Task worker : parts.crew().members()) {
      if (Crew.resultOf(worker) instanceof PassResult.Validated validated && isOurs(worker)) {
        validated.lanes().forEach(lane -> pass.put(lane.lane(), lane));
      }
    }
    if (!pass.isDone()) {
      return this;
    }
    return new Exporting(
        parts,
        census,
        checkpoint,
        Figures.of(parts.context().recipe().target(), encoding().label(), pass.values()));
  }

  @Override
  public Duty dutyOf(Task worker) {
    return pass.dutyOf(
        worker,
        lanes -> new Duty.Validate(training.census().of(lanes), servers, checkpoint.path()));
  }

  @Override
  public Encoding encoding() {
    return training.encoding();
  }

  @Override
  public String activity() {
    return "validating";
  }

  private boolean isOurs(Task worker) {
    return worker
        .container()
        .map(container -> container.orders)
        .filter(
            orders -> orders.duty() instanceof Duty.Validate duty && duty.servers().equals(servers))
        .isPresent();
  }
}
