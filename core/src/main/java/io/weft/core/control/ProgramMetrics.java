package io.weft.core.control;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.Map;

/** What a user's program last gave to {@code weft.report}. */
public record ProgramMetrics(long step, Map<String, Double> values) {
  /** The file that this is read from is the program's, so anything may be missing. */
  public ProgramMetrics {
    values =
        values == null
            ? Map.of()
            : ImmutableMap.copyOf(
                Maps.filterValues(values, value -> value != null && Double.isFinite(value)));
  }
}
