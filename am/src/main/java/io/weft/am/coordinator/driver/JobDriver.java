package io.weft.am.coordinator.driver;

import io.weft.am.coordinator.common.CheckpointRef;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Takes a job whose gang has come to its end, and works out every task's orders. */
public interface JobDriver {
  /** Takes in what has happened, and returns whether the job has moved on. */
  boolean advance();

  /** Sends the orders that have changed. Before the job has started they are all to wait. */
  void order(boolean started);

  /** Null until the job has succeeded. */
  @Nullable Succeeded success();

  /** For the status. */
  String activity();

  /** Whether the job has worked, and now waits to be whole again. */
  boolean isRecovering();

  /** The share of the job that is done, where the servers cannot tell. */
  default OptionalDouble progress() {
    return OptionalDouble.empty();
  }

  default @Nullable InputStatistics statistics() {
    return null;
  }

  /** The owner wants the job to end, once {@link #isSavedSince} now. */
  void onStopAsked();

  /** Whether what the job had done by then is in a checkpoint, or can be in none. */
  boolean isSavedSince(long time);

  /** Returns false if nothing waits for the folder. */
  boolean onFolderMade(long id, String folder);

  void onCommitted(long id, CheckpointRef checkpoint);

  void onStorageFailed(long id, String reason);
}
