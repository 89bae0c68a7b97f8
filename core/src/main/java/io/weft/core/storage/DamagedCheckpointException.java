package io.weft.core.storage;

import java.io.IOException;

/**
 * A checkpoint's file is not what was written, so an older checkpoint should be tried. Any other
 * {@link IOException}, such as an unreachable NameNode, says nothing about the checkpoint.
 */
public final class DamagedCheckpointException extends IOException {
  private static final long serialVersionUID = 1L;

  public DamagedCheckpointException(Object file, String problem) {
    super("Checkpoint file " + file + " is damaged: " + problem + ".");
  }

  public DamagedCheckpointException(Object file, String problem, Throwable cause) {
    this(file, problem);
    initCause(cause);
  }
}
