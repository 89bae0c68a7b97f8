package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneRowCounts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The workers parse their lanes and count the rows. Bad input fails the job here. It happens before
 * profiling, and again after it, when labels can be checked and so validation rows are read too.
 */
final class SurveyPhase implements Phase {
  private final PhaseContext parts;
  private final @Nullable Encoding encoding;
  private final LanePass<LaneRowCounts> pass;

  SurveyPhase(PhaseContext parts, @Nullable Encoding encoding) {
    this.parts = parts;
    this.encoding = encoding;
    // All at once, so that one scan of a compressed file serves every lane of a worker.
    this.pass = new LanePass<>(parts, Integer.MAX_VALUE);
  }

  @Override
  public Phase advance() {
    pass.results(PassResult.Surveyed.class)
        .flatMap(result -> result.lanes().stream())
        .forEach(lane -> pass.put(lane.lane(), lane));
    if (!pass.isDone() || parts.context().failure() != null) {
      return this;
    }
    List<LaneRowCounts> lanes = pass.values();
    if (lanes.stream().allMatch(lane -> lane.trainingRows() == 0)) {
      judgeBadRows(lanes);
      parts.context().fail("--input has no rows that can be trained on.");
      return this;
    }
    return encoding == null
        ? new ProfilePhase(parts, lanes)
        : begin(InputStatistics.of(parts.context(), lanes, encoding));
  }

  @Override
  public Assignment dutyOf(Task worker) {
    return pass.dutyOf(worker, Assignment.Survey::new);
  }

  @Override
  public @Nullable Encoding encoding() {
    return encoding;
  }

  @Override
  public String activity() {
    return "reading the input";
  }

  private Phase begin(InputStatistics statistics) {
    judgeBadRows(statistics.lanes());
    if (statistics.validationRows() == 0
        && !parts.context().settings().get(Options.VALIDATION).isEmpty()) {
      parts.context().fail("--validation has no rows that can be scored.");
    }
    if (parts.context().failure() != null) {
      return this;
    }
    String length =
        switch (parts.context().jobType().work()) {
          case PASSES -> "at most " + HumanReadable.count(statistics.schedule().epochs(), "epoch");
          case BOOSTING -> HumanReadable.count(statistics.schedule().epochs(), "round");
          default -> HumanReadable.count(statistics.schedule().epochs(), "epoch");
        };
    parts
        .eventLog()
        .note(
            JobEvent.Type.PHASE,
            "Training on %s for %s."
                .formatted(HumanReadable.count(statistics.schedule().rows(), "row"), length));
    return new TrainingPhase(parts, statistics);
  }

  private void judgeBadRows(List<LaneRowCounts> lanes) {
    BadRowLimit.judge(
        parts,
        lanes.stream().mapToLong(LaneRowCounts::badRows).sum(),
        lanes.stream().map(LaneRowCounts::firstBadRow));
  }
}
