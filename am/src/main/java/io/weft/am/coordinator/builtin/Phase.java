package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.metrics.ValidationScore;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** One stretch of a training job's work. {@link TrainingJobDriver} lists the transitions. */
sealed interface Phase permits Phase.Pass, Phase.Validation, TrainingPhase, ExportPhase {
  /** Takes in what the tasks have reported, and returns the phase to be in: often this one. */
  Phase advance();

  /** What a running worker should do. */
  Assignment assignmentOf(Task worker);

  /** For the status. */
  String activity();

  /**
   * The last validation.
   *
   * @param interruption gives the phase to go to, if it cannot go on
   */
  record Validation(
      FullValidation validation,
      Supplier<Optional<Phase>> interruption,
      Function<ValidationScore, Phase> next)
      implements Phase {
    @Override
    public Phase advance() {
      return interruption.get().or(() -> validation.collect().map(next)).orElse(this);
    }

    @Override
    public Assignment assignmentOf(Task worker) {
      return validation.assignmentOf(worker);
    }

    @Override
    public String activity() {
      return "validating";
    }
  }

  /**
   * A survey or a profile.
   *
   * @param next gives the phase that follows it
   */
  record Pass(String activity, LanePass<?, ?> pass, Supplier<Phase> next) implements Phase {
    @Override
    public Phase advance() {
      return pass.collect() ? next.get() : this;
    }

    @Override
    public Assignment assignmentOf(Task worker) {
      return pass.assignmentOf(worker);
    }
  }
}
