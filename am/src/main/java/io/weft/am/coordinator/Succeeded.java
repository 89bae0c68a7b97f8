package io.weft.am.coordinator;

import io.weft.core.control.Assignment;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The product is staged, and only publishing is left. */
record Succeeded(
    StagedResult product,
    @Nullable String sha256,
    @Nullable Map<String, Number> validation,
    List<Long> rowsPerEpoch,
    long badRows)
    implements Phase {
  @Override
  public Phase advance() {
    return this;
  }

  @Override
  public Assignment dutyOf(Task worker) {
    return new Assignment.Idle();
  }

  @Override
  public OptionalDouble progress() {
    return OptionalDouble.of(1);
  }

  @Override
  public String activity() {
    return "done";
  }
}
