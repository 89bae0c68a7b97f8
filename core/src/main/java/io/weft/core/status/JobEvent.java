package io.weft.core.status;

import org.jspecify.annotations.Nullable;

/**
 * One line of {@code events.jsonl}.
 *
 * @param time milliseconds since 1970; within a job no two events have the same time
 * @param step the updates that had been applied to the model; for {@code CHECKPOINT} and {@code
 *     RESTORE}, those in the checkpoint
 */
public record JobEvent(long time, Type type, @Nullable String task, long step, String message) {
  /** What happened. */
  public enum Type {
    /** A master started: the job's first, or one that replaces another. */
    MASTER,
    /** The job went on to its next piece of work. */
    PHASE,
    EPOCH,
    CHECKPOINT,
    /** The servers loaded a checkpoint, or started over for want of one. */
    RESTORE,
    /** A task or its container died, or was given up. */
    FAILURE,
    /** Workers joined or left, or lanes moved between them. */
    RESCALE,
    /** The stacks of a task that hung. */
    THREADS,
    /** Lines that rank 0 of a user's program wrote. Only the latest are kept. */
    OUTPUT,
    WARNING,
    END
  }
}
