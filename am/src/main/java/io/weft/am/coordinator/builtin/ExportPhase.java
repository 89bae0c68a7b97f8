package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.InputStatistics;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.am.coordinator.driver.OutputStagingFolder;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.control.TaskState;
import io.weft.core.status.ModelOrigin;
import io.weft.core.storage.ModelPart;
import io.weft.core.training.LaneRowCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes the model. Each parameter server, if the job has any, writes its part, and then one worker
 * makes the folder whole. If a task dies meanwhile, all try again in a new folder.
 */
final class ExportPhase implements Phase {

  /**
   * What is exported.
   *
   * @param servers those that write parts; null if the worker reads the checkpoint itself
   */
  record Source(
      CheckpointRef checkpoint,
      @Nullable ServerGroup servers,
      InputStatistics input,
      ModelOrigin origin,
      @Nullable Map<String, Object> validation) {}

  /** Takes the staged model. */
  interface Outcome {
    void accept(StagedResult model, String sha256, List<ModelPart> parts);
  }

  private final LaneAssigner assigner;
  private final OutputStagingFolder output;
  private final Source source;
  private final Supplier<Optional<Phase>> interruption;
  private final Outcome succeed;
  private final List<LaneRowCounts> sample = new ArrayList<>();

  // Of the present try.
  private Assignment.@Nullable Servers serving;
  private List<ModelPart> parts = List.of();
  private LaneAssigner.@Nullable Member writer;

  /** {@code interruption} gives the phase to go to, if this one cannot go on. */
  ExportPhase(
      LaneAssigner assigner,
      OutputStagingFolder output,
      Source source,
      Supplier<Optional<Phase>> interruption,
      Outcome succeed) {
    this.assigner = assigner;
    this.output = output;
    this.source = source;
    this.interruption = interruption;
    this.succeed = succeed;
    long rows = 0;
    for (LaneRowCounts lane : source.input().lanes()) {
      if (rows < Assignment.Export.SAMPLE_ROWS && lane.trainingRows() > 0) {
        sample.add(lane);
        rows += lane.trainingRows();
      }
    }
  }

  @Override
  public Phase advance() {
    Optional<Phase> other = interruption.get();
    ServerGroup servers = source.servers();
    Assignment.Servers now = servers == null ? null : servers.serving();
    if (other.isPresent()
        || (serving != null && !serving.equals(now))
        || (writer != null && !writer.task().isRunning(writer.incarnation()))) {
      output.abandon();
      startOver();
    }
    serving = now;
    output.request();
    String folder = output.path();
    if (other.isPresent()
        || folder == null
        || (servers != null && !collectParts(servers, folder))) {
      return other.orElse(this);
    }
    if (writer == null) {
      writer =
          assigner.members().stream()
              .filter(worker -> assigner.lanesOf(worker).contains(sample.get(0).lane()))
              .findAny()
              .map(LaneAssigner.Member::of)
              .orElse(null);
    } else if (LaneAssigner.resultOf(writer.task()) instanceof PassResult.Exported exported
        && writer.task().orders().orElseThrow().assignment().equals(assignmentOf(writer.task()))) {
      succeed.accept(
          new StagedResult.Model(folder, source.checkpoint().path()), exported.sha256(), parts);
    }
    return this;
  }

  /** Where the servers are to write their parts; null while they should not. */
  @Nullable String folderForServers() {
    return serving == null ? null : output.path();
  }

  @Override
  public Assignment assignmentOf(Task worker) {
    String folder = output.path();
    return folder != null && LaneAssigner.Member.of(worker).equals(writer)
        ? new Assignment.Export(
            source.checkpoint().path(),
            folder,
            serving,
            parts,
            sample,
            source.origin(),
            source.validation())
        : new Assignment.Idle();
  }

  @Override
  public String activity() {
    return "writing the model";
  }

  private void startOver() {
    parts = List.of();
    writer = null;
  }

  /** Returns whether every server has written its part. */
  private boolean collectParts(ServerGroup servers, String folder) {
    List<ModelPart> written = new ArrayList<>();
    for (TaskState.Server server : servers.states()) {
      if (server.stage() instanceof TaskState.Stage.ExportFailed failed
          && failed.folder().equals(folder)) {
        output.onFailed(failed.reason());
        startOver();
        return false;
      } else if (server.stage() instanceof TaskState.Stage.Exported done
          && done.folder().equals(folder)) {
        written.add(done.part());
      }
    }
    parts = written;
    return serving != null && written.size() == servers.size();
  }
}
