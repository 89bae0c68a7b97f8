package io.weft.core.control;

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

  /** What another try can do about it. */
  public enum Kind {
    /** Another process may do better. */
    CRASH,
    /** The same, and no node is to blame: the task used more than the job asked for. */
    OVER_LIMIT,
    /** Another node may do better. */
    NODE,
    /** The node's GPUs do not work, which was found before the task started. */
    GPUS_BROKEN,
    /** The same, but they are in use by others or did not answer in time, which may pass. */
    GPUS_BUSY,
    /** YARN took the container back, which is no fault of the task's. */
    PREEMPTED,
    /** Nothing: the job must fail. */
    FATAL
  }
}
