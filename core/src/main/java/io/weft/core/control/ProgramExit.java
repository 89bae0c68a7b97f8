package io.weft.core.control;

import org.jspecify.annotations.Nullable;

/**
 * How a container's part in a program ended.
 *
 * @param failure set unless it was {@code DONE} or {@code HALTED}
 * @param threads Python's stacks, if they were asked for and could be had
 */
public record ProgramExit(Kind kind, @Nullable Failure failure, String threads) {
  public static final ProgramExit DONE = new ProgramExit(Kind.DONE, null, "");
  public static final ProgramExit HALTED = new ProgramExit(Kind.HALTED, null, "");

  /** The failures are in order of how likely each is to have caused the others. */
  public enum Kind {
    DONE,

    /** The master had it stopped. */
    HALTED,

    /** Another process took a port between its reservation and its use. */
    PORT_TAKEN,

    FAILED,

    /** A peer's node did not answer it. That node may have vanished, which would explain it. */
    UNANSWERED,

    HUNG,

    /** Its error is one that a process has when a peer has died. */
    PEER_LOST
  }
}
