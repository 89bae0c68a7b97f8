package io.weft.engine.input;

import io.weft.core.features.Encoding;
import io.weft.core.features.LaneProfile;
import io.weft.core.training.LaneRowCounts;
import io.weft.data.schema.Rows;
import java.util.List;

/**
 * A worker's rows. Calls may block on reading, and throw unchecked exceptions. Those that name a
 * lane may be made on several threads at once, each for another lane.
 */
public interface Input {
  /** Says which lanes the worker has now, so that it can read ahead for them and forget others. */
  void hold(List<Integer> lanes);

  /** Sets the encoding of rows. Called once, before any encoded rows are read. */
  void adopt(Encoding encoding);

  /**
   * Parses and counts a lane's training rows and, once there is an encoding, its validation rows.
   */
  LaneRowCounts survey(int lane);

  LaneProfile profile(LaneRowCounts lane);

  /** Gives rows {@code from} up to {@code to} of the lane's order in an epoch, encoded. */
  void readTraining(LaneRowCounts lane, int epoch, long from, long to, Rows into);

  void readValidation(LaneRowCounts lane, long from, long to, Rows into);
}
