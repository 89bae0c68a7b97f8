package io.weft.am.coordinator.common;

import io.weft.api.Target;
import io.weft.core.features.Encoding;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.Schedule;
import java.util.List;

/** What the passes before training found, and the schedule that follows from it. */
public record InputStatistics(
    List<LaneRowCounts> lanes, Encoding encoding, Target target, Schedule schedule) {
  /** The counts of the lanes with these numbers. */
  public List<LaneRowCounts> of(List<Integer> numbers) {
    return numbers.stream().map(lanes::get).toList();
  }

  public long validationRows() {
    return lanes.stream().mapToLong(LaneRowCounts::validationRows).sum();
  }

  public long skippedLines() {
    return lanes.stream().mapToLong(LaneRowCounts::skippedLines).sum();
  }

  public long badRows() {
    return lanes.stream().mapToLong(LaneRowCounts::badRows).sum();
  }
}
