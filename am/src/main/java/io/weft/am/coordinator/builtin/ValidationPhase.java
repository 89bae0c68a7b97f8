package io.weft.am.coordinator.builtin;

import static java.util.Objects.requireNonNull;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.training.LaneScores;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** The workers score the validation rows against servers that hold exactly the last checkpoint. */
final class ValidationPhase implements Phase {
  private final ServerGroup servers;
  private final Assignment.Servers generation;
  private final InputStatistics input;
  private final CheckpointRef checkpoint;
  private final Supplier<Phase> backToTraining;
  private final Function<Map<String, Number>, Phase> next;
  private final ValidationMetrics metrics = new ValidationMetrics();
  private final LanePass<LaneScores> pass;

  ValidationPhase(
      LaneAssigner assigner,
      ServerGroup servers,
      InputStatistics input,
      CheckpointRef checkpoint,
      Supplier<Phase> backToTraining,
      Function<Map<String, Number>, Phase> next) {
    this.servers = servers;
    this.generation = requireNonNull(servers.serving());
    this.input = input;
    this.checkpoint = checkpoint;
    this.backToTraining = backToTraining;
    this.next = next;
    pass = new LanePass<>(assigner, LanePass.FEW_AT_ONCE, LaneScores::lane, metrics::add);
  }

  @Override
  public Phase advance() {
    if (!generation.equals(servers.serving())) {
      return backToTraining.get();
    }
    return pass.collect(PassResult.Validated.class, PassResult.Validated::lanes)
        ? next.apply(metrics.figures(input.target(), input.encoding().label()))
        : this;
  }

  @Override
  public Assignment assignmentOf(Task worker) {
    return pass.assignmentOf(
        worker, lanes -> new Assignment.Validate(input.of(lanes), generation, checkpoint.path()));
  }

  @Override
  public String activity() {
    return "validating";
  }
}
