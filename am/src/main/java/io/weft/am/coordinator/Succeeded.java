package io.weft.am.coordinator;

import io.weft.core.control.Duty;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The model is staged, and only publishing is left. */
record Succeeded(String modelFolder, String sha256, @Nullable Map<String, Number> validation)
    implements Phase {
  @Override
  public Phase advance() {
    return this;
  }

  @Override
  public Duty dutyOf(Task worker) {
    return new Duty.Idle();
  }

  @Override
  public String activity() {
    return "done";
  }
}
