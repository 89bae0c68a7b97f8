package io.weft.core.settings;

/** A setting that cannot be used. The message is written for the user. */
public final class BadSettingException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BadSettingException(String message) {
    super(message);
  }
}
