package io.weft.models;

/** A model that cannot be made as asked. The message is written for the user. */
public final class BadModelException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BadModelException(String message) {
    super(message);
  }

  BadModelException(String message, Throwable cause) {
    super(message, cause);
  }
}
