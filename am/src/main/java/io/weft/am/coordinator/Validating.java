package io.weft.am.coordinator;

import io.weft.core.control.Duty;
import io.weft.core.control.LaneScores;
import io.weft.core.control.PassResult;
import java.util.List;
import java.util.TreeMap;

/** The workers score the validation rows against servers that hold exactly the last checkpoint. */
final class Validating implements Phase {
  /** A lane's scores can be megabytes, and pass through an agent that has little memory. */
  private static final int LANES_AT_ONCE = 2;

  private final Parts parts;
  private final Training training;
  private final Duty.Servers servers;
  private final CheckpointRef checkpoint;
  private final TreeMap<Integer, LaneScores> scores = new TreeMap<>();

  Validating(Parts parts, Training training, Duty.Servers servers, CheckpointRef checkpoint) {
    this.parts = parts;
    this.training = training;
    this.servers = servers;
    this.checkpoint = checkpoint;
  }

  @Override
  public Phase advance() {
    if (training.census().validationRows() == 0) {
      return new Exporting(parts, checkpoint, null);
    }
    if (!servers.equals(parts.servers().serving())) {
      // The servers may have to fall back to an earlier checkpoint than the last.
      return training;
    }
    for (Task worker : parts.crew().members()) {
      if (Crew.resultOf(worker) instanceof PassResult.Validated validated && isOurs(worker)) {
        validated.lanes().forEach(lane -> scores.put(lane.lane(), lane));
      }
    }
    return scores.size() < training.census().lanes().size()
        ? this
        : new Exporting(parts, checkpoint, Figures.of(scores.values()));
  }

  @Override
  public Duty dutyOf(Task worker) {
    List<Integer> lanes =
        parts.crew().lanesOf(worker).stream()
            .filter(lane -> !scores.containsKey(lane))
            .limit(LANES_AT_ONCE)
            .toList();
    return lanes.isEmpty()
        ? new Duty.Idle()
        : new Duty.Validate(training.census().of(lanes), servers);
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
