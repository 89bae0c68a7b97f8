package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.driver.Succeeded;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.training.Encoding;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** One stretch of a job's work. It sees only the moves that it may make. */
sealed interface Phase
    permits SurveyPhase,
        ProfilePhase,
        TrainingPhase,
        ValidationPhase,
        ExportPhase,
        PredictionPhase,
        Phase.Done {
  /** The result is staged, and only publishing is left. */
  record Done(Succeeded result) implements Phase {
    @Override
    public Phase advance() {
      return this;
    }

    @Override
    public Assignment dutyOf(Task worker) {
      return new Assignment.Idle();
    }

    @Override
    public OptionalDouble progress() {
      return OptionalDouble.of(1);
    }

    @Override
    public String activity() {
      return "done";
    }
  }

  /** Takes in what the tasks have reported, and returns the phase to be in: often this one. */
  Phase advance();

  /** What a running worker should do. */
  Assignment dutyOf(Task worker);

  /** What goes with the orders. */
  default @Nullable Encoding encoding() {
    return null;
  }

  /** The share of the job that is done, where the servers cannot tell. */
  default OptionalDouble progress() {
    return OptionalDouble.empty();
  }

  /** For the status. */
  String activity();
}
