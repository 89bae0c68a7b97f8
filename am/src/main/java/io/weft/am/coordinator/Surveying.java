package io.weft.am.coordinator;

import io.weft.core.Words;
import io.weft.core.control.Duty;
import io.weft.core.control.Encoding;
import io.weft.core.control.LaneCensus;
import io.weft.core.control.PassResult;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The workers parse their lanes and count the rows. Bad input fails the job here. It happens before
 * profiling, and again after it, when labels can be checked and so validation rows are read too.
 */
final class Surveying implements Phase {
  private final Parts parts;
  private final @Nullable Encoding encoding;
  private final LanePass<LaneCensus> pass;

  Surveying(Parts parts, @Nullable Encoding encoding) {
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
    List<LaneCensus> lanes = pass.values();
    if (lanes.stream().allMatch(lane -> lane.trainingRows() == 0)) {
      judgeBadRows(lanes);
      parts.context().fail("--input has no rows that can be trained on.");
      return this;
    }
    return encoding == null
        ? new Profiling(parts, lanes)
        : begin(Census.of(parts.context(), lanes, encoding));
  }

  @Override
  public Duty dutyOf(Task worker) {
    return pass.dutyOf(worker, Duty.Survey::new);
  }

  @Override
  public @Nullable Encoding encoding() {
    return encoding;
  }

  @Override
  public String activity() {
    return "reading the input";
  }

  private Phase begin(Census census) {
    judgeBadRows(census.lanes());
    if (census.validationRows() == 0
        && !parts.context().settings().get(Options.VALIDATION).isEmpty()) {
      parts.context().fail("--validation has no rows that can be scored.");
    }
    if (parts.context().failure() != null) {
      return this;
    }
    String length =
        switch (parts.context().recipe().work()) {
          case PASSES -> "at most " + Words.count(census.schedule().epochs(), "epoch");
          case BOOSTING -> Words.count(census.schedule().epochs(), "round");
          default -> Words.count(census.schedule().epochs(), "epoch");
        };
    parts
        .history()
        .note(
            JobEvent.Type.PHASE,
            "Training on %s for %s."
                .formatted(Words.count(census.schedule().rows(), "row"), length));
    return new Training(parts, census);
  }

  private void judgeBadRows(List<LaneCensus> lanes) {
    BadRows.judge(
        parts,
        lanes.stream().mapToLong(LaneCensus::badRows).sum(),
        lanes.stream().map(LaneCensus::firstBadRow));
  }
}
