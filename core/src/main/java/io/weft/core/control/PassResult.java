package io.weft.core.control;

import io.weft.core.features.LaneProfile;
import io.weft.core.training.GroupScores;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.LaneScores;
import java.util.List;

/** What a worker found in its lanes. A lane that is done again gives the same value. */
public sealed interface PassResult {
  /** Of {@link Assignment.Survey}. */
  record Surveyed(List<LaneRowCounts> lanes) implements PassResult {}

  /** Of {@link Assignment.Profile}. */
  record Profiled(List<LaneProfile> lanes) implements PassResult {}

  /** Of {@link Assignment.Predict}. */
  record Predicted(List<LaneOutput> lanes) implements PassResult {}

  /** Of {@link Assignment.Validate}. */
  record Validated(List<LaneScores> lanes) implements PassResult {}

  /** Of {@link Assignment.MeasureGroups}. */
  record GroupsMeasured(List<GroupScores.Sum> buckets) implements PassResult {}

  /** Of {@link Assignment.Export}. */
  record Exported(String sha256) implements PassResult {}
}
