package io.weft.engine.boost;

import io.weft.api.Batch;
import io.weft.api.Learner;
import io.weft.core.net.Address;
import io.weft.core.net.Ports;
import io.weft.engine.worker.WorkerContext;
import java.time.Duration;
import java.util.Optional;

/**
 * The part of boosting that a native library does, with threads and sockets of its own: the trees,
 * and the all-reduce between the workers of a group. {@link BoostingGroupCoordinator} and {@link
 * BoostingSession} decide who boosts which rounds.
 */
public interface BoostingLearner extends Learner {
  /** A running tracker, through which the workers of one group find each other. */
  record Tracker(Address address, Runnable stop) {}

  /** Takes a finished booster, to predict with. */
  void restore(byte[] booster);

  /** The booster to save, without its last rounds. */
  default byte[] toSave(byte[] booster, int roundsLeftOut) {
    return booster;
  }

  /** Starts a tracker, on the aggregator. Empty if another process took the chosen port first. */
  Optional<Tracker> startTracker(int workers, String address, Ports ports, Duration timeout);

  /**
   * For a worker: copies the rows, and then boosts the session's rounds in the background.
   *
   * @param start the booster to go on from; empty before the first round
   * @return an action to run after {@link BoostingSession#leave}, which waits a short while for the
   *     boosting to end
   */
  Runnable boost(
      WorkerContext context, BoostingSession session, Iterable<Batch> rows, byte[] start);
}
