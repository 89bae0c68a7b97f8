package io.weft.core;

/**
 * A fault that no retry can cure. It fails the job at once; the message is written for the user.
 */
public final class FatalException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public FatalException(String message) {
    super(message);
  }

  public FatalException(Exception cause) {
    super(cause.getMessage(), cause);
  }
}
