package io.weft.am.coordinator;

import io.weft.core.control.Encoding;
import io.weft.core.control.LaneCensus;
import io.weft.core.control.Schedule;
import java.util.List;

/** What the first passes found, and the schedule that follows from it. */
record Census(List<LaneCensus> lanes, Encoding encoding, Schedule schedule) {
  static Census of(Context context, List<LaneCensus> lanes, Encoding encoding) {
    return new Census(
        lanes, encoding, Schedule.of(context.settings(), context.recipe().work(), lanes));
  }

  List<LaneCensus> of(List<Integer> numbers) {
    return numbers.stream().map(lanes::get).toList();
  }

  long validationRows() {
    return lanes.stream().mapToLong(LaneCensus::validationRows).sum();
  }

  long badRows() {
    return lanes.stream().mapToLong(LaneCensus::badRows).sum();
  }
}
