package io.weft.engine;

import io.weft.core.control.LaneCensus;
import io.weft.data.Rows;
import java.util.List;

/** A worker's rows. Calls may block on reading, and throw unchecked exceptions. */
public interface Input {
  /** Says which lanes the worker has now, so that it can read ahead for them and forget others. */
  void hold(List<Integer> lanes);

  /** Parses a lane's training and validation rows, and counts them. */
  LaneCensus survey(int lane);

  /** Gives rows {@code from} up to {@code to} of the lane's order in an epoch. */
  void readTraining(LaneCensus lane, int epoch, long from, long to, Rows into);

  void readValidation(LaneCensus lane, long from, long to, Rows into);
}
