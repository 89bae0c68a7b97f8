package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.am.coordinator.driver.Succeeded;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.training.Encoding;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One worker writes the model from the last checkpoint. Each try has a folder of its own, so a
 * worker that was given up and writes on disturbs nothing.
 */
final class ExportPhase implements Phase {
  private record Try(Task worker, long incarnation) {}

  private final PhaseContext parts;
  private final InputStatistics statistics;
  private final CheckpointRef checkpoint;
  private final @Nullable Map<String, Number> validation;
  private @Nullable Try present;

  ExportPhase(
      PhaseContext parts,
      InputStatistics statistics,
      CheckpointRef checkpoint,
      @Nullable Map<String, Number> validation) {
    this.parts = parts;
    this.statistics = statistics;
    this.checkpoint = checkpoint;
    this.validation = validation;
  }

  @Override
  public Phase advance() {
    if (present != null && present.worker().incarnation() != present.incarnation()) {
      present = null;
      parts.output().forget();
    }
    if (present == null) {
      present =
          parts.assigner().members().stream()
              .findFirst()
              .map(worker -> new Try(worker, worker.incarnation()))
              .orElse(null);
    }
    parts.output().maybeRequest();
    String folder = parts.output().path();
    if (present != null
        && folder != null
        && LaneAssigner.resultOf(present.worker()) instanceof PassResult.Exported exported) {
      return new Done(
          new Succeeded(
              new StagedResult.Model(folder),
              exported.sha256(),
              validation,
              checkpoint.rowsPerEpoch(),
              statistics.badRows()));
    }
    return this;
  }

  @Override
  public Assignment dutyOf(Task worker) {
    String folder = parts.output().path();
    return present != null && present.worker().equals(worker) && folder != null
        ? new Assignment.Export(checkpoint.path(), folder)
        : new Assignment.Idle();
  }

  @Override
  public Encoding encoding() {
    return statistics.encoding();
  }

  @Override
  public String activity() {
    return "writing the model";
  }
}
