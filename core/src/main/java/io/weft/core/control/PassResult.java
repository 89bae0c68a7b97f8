package io.weft.core.control;

import java.util.List;

/** What a worker found in its lanes. A lane that is done again gives the same value. */
public sealed interface PassResult {
  /** Of {@link Duty.Survey}. */
  record Surveyed(List<LaneCensus> lanes) implements PassResult {}

  /** Of {@link Duty.Profile}. */
  record Profiled(List<LaneProfile> lanes) implements PassResult {}

  /** Of {@link Duty.Predict}. */
  record Predicted(List<LaneOutput> lanes) implements PassResult {}

  /** Of {@link Duty.Validate}. */
  record Validated(List<LaneScores> lanes) implements PassResult {}

  /** Of {@link Duty.Export}. */
  record Exported(String sha256) implements PassResult {}
}
