package io.weft.am.coordinator.driver;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.Schedule;
import java.util.List;

/** What the first passes found, and the schedule that follows from it. */
public record InputStatistics(List<LaneRowCounts> lanes, Encoding encoding, Schedule schedule) {
  public static InputStatistics of(
      CoordinatorContext context, List<LaneRowCounts> lanes, Encoding encoding) {
    return new InputStatistics(
        lanes, encoding, context.jobType().work().schedule(context.settings(), lanes));
  }

  public List<LaneRowCounts> of(List<Integer> numbers) {
    return numbers.stream().map(lanes::get).toList();
  }

  public long validationRows() {
    return lanes.stream().mapToLong(LaneRowCounts::validationRows).sum();
  }

  public long badRows() {
    return lanes.stream().mapToLong(LaneRowCounts::badRows).sum();
  }
}
