package io.weft.core.settings;

import com.google.common.base.Splitter;
import java.util.List;

/** How many workers a job needs to start, and how many it would like. */
public record WorkerRange(int min, int max) {
  static WorkerRange parse(String text) {
    List<Integer> ends =
        Splitter.on(':')
            .limit(2)
            .splitToStream(text)
            .map(Parsers.integer(1, Options.MAX_LANES))
            .toList();
    WorkerRange range = new WorkerRange(ends.get(0), ends.get(ends.size() - 1));
    if (range.min > range.max) {
      throw new IllegalArgumentException("N, or MIN:MAX with MIN no more than MAX");
    }
    return range;
  }
}
