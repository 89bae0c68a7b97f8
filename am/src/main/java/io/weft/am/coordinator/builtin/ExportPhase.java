package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.am.coordinator.driver.OutputStagingFolder;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One worker writes the model from a checkpoint. If it dies another tries, in a new folder. */
final class ExportPhase implements Phase {
  private final LaneAssigner assigner;
  private final OutputStagingFolder output;
  private final CheckpointRef checkpoint;
  private final BiConsumer<StagedResult, String> succeed;
  private LaneAssigner.@Nullable Member writer;

  /** {@code succeed} takes the staged model and its SHA-256. */
  ExportPhase(
      LaneAssigner assigner,
      OutputStagingFolder output,
      CheckpointRef checkpoint,
      BiConsumer<StagedResult, String> succeed) {
    this.assigner = assigner;
    this.output = output;
    this.checkpoint = checkpoint;
    this.succeed = succeed;
  }

  @Override
  public Phase advance() {
    if (writer == null || !writer.task().isRunning(writer.incarnation())) {
      if (writer != null) {
        output.abandon();
      }
      writer = assigner.members().stream().findFirst().map(LaneAssigner.Member::of).orElse(null);
    }
    output.request();
    String folder = output.path();
    if (writer != null
        && folder != null
        && LaneAssigner.resultOf(writer.task()) instanceof PassResult.Exported exported) {
      succeed.accept(new StagedResult.Model(folder, checkpoint.path()), exported.sha256());
    }
    return this;
  }

  @Override
  public Assignment assignmentOf(Task worker) {
    String folder = output.path();
    return folder != null && LaneAssigner.Member.of(worker).equals(writer)
        ? new Assignment.Export(checkpoint.path(), folder)
        : new Assignment.Idle();
  }

  @Override
  public String activity() {
    return "writing the model";
  }
}
