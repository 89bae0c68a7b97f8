package io.weft.local;

import java.io.IOException;

/** A local cluster that cannot start. The message is written for the user. */
final class ClusterException extends IOException {
  private static final long serialVersionUID = 1L;

  ClusterException(String message, Throwable cause) {
    super(message, cause);
  }
}
