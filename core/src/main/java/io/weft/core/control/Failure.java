package io.weft.core.control;

import io.weft.core.net.NoFreePortException;

/**
 * Why a task ended.
 *
 * @param cause completes "worker-1 on node7 ...", without a full stop
 * @param detail advice, or the end of the task's standard error; may be empty
 */
public record Failure(Kind kind, String cause, String detail) {
  /** The task ran out of {@code what}, such as "heap". */
  public static Failure outOfMemory(String what, Role role) {
    String more = role == Role.SERVER ? ", or spread the model over more --servers." : ".";
    return new Failure(Kind.OVER_LIMIT, "ran out of " + what, "Raise " + role.memoryFlag() + more);
  }

  /** The task could not start for want of a port. Another node may have one. */
  public static Failure noFreePort(NoFreePortException e) {
    return new Failure(Kind.NODE, "found no free port", String.valueOf(e.getMessage()));
  }

  /** What kind of retry can help. */
  public enum Kind {
    /** The process failed, and a new one in the same container may do better. */
    CRASH,
    /** The task used more memory than the job asked for. It is restarted, and no node is blamed. */
    OVER_LIMIT,
    /** Another node may do better. */
    NODE,
    /** The node's GPUs do not work, which was found before the task started. */
    GPUS_BROKEN,
    /** The node's GPUs are in use by others or did not answer in time, which may pass. */
    GPUS_BUSY,
    /** YARN took the container back, which is no fault of the task's. */
    PREEMPTED,
    /** No retry can help, so the job fails. */
    FATAL
  }
}
