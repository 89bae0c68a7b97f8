package io.weft.container.checkpoint;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The processes of one run, as those who read their files must know them. For any thread. */
public interface Writers {
  /** The living, with their descendants. */
  List<ProcessHandle> tree();

  /** Whether one is stopped, as by SIGSTOP. */
  boolean isFrozen();

  /**
   * For how long they must outlive a file. A writer that throws closes its file too, and may take a
   * while to exit.
   */
  Duration timeToOutlive();

  /** Whether they have ended in a way that may have cut a save short. */
  boolean hasFailed();

  /**
   * Present once they have ended in good order, which vouches for the files that they have closed.
   * It also vouches that a save which wrote anything after this time is finished: the time of
   * Weft's SIGTERM, {@link Instant#MAX} if they died of that, or after a success {@link
   * Instant#MIN}.
   */
  Optional<Instant> vouchFrom();
}
