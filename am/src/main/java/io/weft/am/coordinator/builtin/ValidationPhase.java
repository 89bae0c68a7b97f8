package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneScores;

/** The workers score the validation rows against servers that hold exactly the last checkpoint. */
final class ValidationPhase implements Phase {
  private final PhaseContext parts;
  private final TrainingPhase training;
  private final Assignment.Servers servers;
  private final CheckpointRef checkpoint;
  private final LanePass<LaneScores> pass;

  ValidationPhase(
      PhaseContext parts,
      TrainingPhase training,
      Assignment.Servers servers,
      CheckpointRef checkpoint) {
    this.parts = parts;
    this.training = training;
    this.servers = servers;
    this.checkpoint = checkpoint;
    this.pass = new LanePass<>(parts, LanePass.FEW_AT_ONCE);
  }

  @Override
  public Phase advance() {
    InputStatistics statistics = training.statistics();
    if (statistics.validationRows() == 0) {
      return new ExportPhase(parts, statistics, checkpoint, null);
    }
    if (!servers.equals(parts.servers().serving())) {
      // The servers may have to fall back to an earlier checkpoint than the last.
      return training;
    }
    for (Task worker : parts.assigner().members()) {
      if (LaneAssigner.resultOf(worker) instanceof PassResult.Validated validated
          && isOurs(worker)) {
        validated.lanes().forEach(lane -> pass.put(lane.lane(), lane));
      }
    }
    if (!pass.isDone()) {
      return this;
    }
    return new ExportPhase(
        parts,
        statistics,
        checkpoint,
        ValidationMetrics.of(
            parts.context().jobType().target(), encoding().label(), pass.values()));
  }

  @Override
  public Assignment dutyOf(Task worker) {
    return pass.dutyOf(
        worker,
        lanes ->
            new Assignment.Validate(training.statistics().of(lanes), servers, checkpoint.path()));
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
            orders ->
                orders.assignment() instanceof Assignment.Validate duty
                    && duty.servers().equals(servers))
        .isPresent();
  }
}
