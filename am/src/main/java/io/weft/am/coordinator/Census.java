package io.weft.am.coordinator;

import io.weft.core.control.LaneCensus;
import io.weft.core.control.Schedule;
import java.util.List;

/** What the survey found, by lane, and the schedule that follows from it. */
record Census(List<LaneCensus> lanes, Schedule schedule) {
  List<LaneCensus> of(List<Integer> numbers) {
    return numbers.stream().map(lanes::get).toList();
  }

  long validationRows() {
    return lanes.stream().mapToLong(LaneCensus::validationRows).sum();
  }
}
