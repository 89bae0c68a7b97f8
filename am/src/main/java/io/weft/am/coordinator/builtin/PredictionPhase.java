package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.StagedResult;
import io.weft.am.coordinator.driver.Succeeded;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.LaneOutput;
import io.weft.core.control.PassResult;
import io.weft.core.job.JobFiles;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;

/**
 * The workers score one lane at a time. Each try at a lane has a file of its own, and only the one
 * that was reported is published.
 */
final class PredictionPhase implements Phase {
  private final PhaseContext parts;
  private final LanePass<LaneOutput> pass;

  PredictionPhase(PhaseContext parts) {
    this.parts = parts;
    this.pass = new LanePass<>(parts, 1);
  }

  @Override
  public Phase advance() {
    parts.output().maybeRequest();
    pass.results(PassResult.Predicted.class)
        .flatMap(result -> result.lanes().stream())
        .forEach(lane -> pass.put(lane.lane(), lane));
    String folder = parts.output().path();
    if (!pass.isDone() || folder == null) {
      return this;
    }
    List<LaneOutput> lanes = pass.values();
    long badRows = lanes.stream().mapToLong(LaneOutput::badRows).sum();
    BadRowLimit.judge(parts, badRows, lanes.stream().map(LaneOutput::firstBadRow));
    Map<String, String> files = new TreeMap<>();
    lanes.stream()
        .filter(lane -> lane.rows() > 0)
        .forEach(
            lane ->
                files.put(
                    String.format(Locale.ROOT, "part-%05d.csv", files.size()),
                    folder + "/" + lane.file()));
    if (files.isEmpty()) {
      parts.context().fail("--input has no rows.");
    }
    return parts.context().failure() != null
        ? this
        : new Done(
            new Succeeded(
                new StagedResult.Files(JobFiles.PREDICTIONS, files),
                null,
                null,
                List.of(lanes.stream().mapToLong(LaneOutput::rows).sum()),
                badRows));
  }

  @Override
  public Assignment dutyOf(Task worker) {
    String folder = parts.output().path();
    return folder == null
        ? new Assignment.Idle()
        : pass.dutyOf(worker, lanes -> new Assignment.Predict(lanes, folder));
  }

  @Override
  public OptionalDouble progress() {
    return OptionalDouble.of(pass.shareDone());
  }

  @Override
  public String activity() {
    return "predicting";
  }
}
