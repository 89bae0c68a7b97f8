package io.weft.am.coordinator;

import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.coordinator.common.MasterSnapshot.Start;
import org.jspecify.annotations.Nullable;

/**
 * Where the job as a whole stands.
 *
 * <pre>
 * Waiting          -> Running   the job has all the tasks that it needs, for the first time
 * Waiting, Running -> Stopping  its owner asks for the end, or it cannot go on for long
 * Stopping         -> Ended     its work is in a checkpoint
 * any              -> Ended     it has succeeded or failed
 * </pre>
 *
 * <p>A job can still start while it is Stopping: a new master may find tasks at work that its
 * snapshot does not know of, and their work is saved first.
 */
sealed interface JobLifecycle {
  /** Null until the job has started. */
  default @Nullable Start start() {
    return null;
  }

  record Waiting() implements JobLifecycle {}

  record Running(Start start) implements JobLifecycle {}

  /**
   * The job ends once what it had done by {@code since} is in a checkpoint.
   *
   * @param failure why it must then fail; null if its owner asked for the end
   */
  record Stopping(@Nullable Start start, long since, @Nullable String failure)
      implements JobLifecycle {}

  record Ended(JobOutcome outcome) implements JobLifecycle {}
}
