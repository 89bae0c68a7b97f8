package io.weft.engine.boost;

import ml.dmlc.xgboost4j.java.RabitTracker;
import ml.dmlc.xgboost4j.java.XGBoostError;

/** XGBoost's tracker as a process, for a user's own program. It ends when the workers have. */
public final class TrackerMain {
  private TrackerMain() {}

  /** The arguments are the number of workers, and the address and the port to listen at. */
  public static void main(String[] args) throws XGBoostError {
    // With no timeout: the workers may take long to start, and their agents have the deadlines.
    RabitTracker tracker =
        new RabitTracker(Integer.parseInt(args[0]), args[1], Integer.parseInt(args[2]), 0);
    tracker.start();
    tracker.waitFor(0);
  }
}
