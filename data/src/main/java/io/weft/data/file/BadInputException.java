package io.weft.data.file;

import java.io.IOException;

/** A fault in the input that no retry cures. Its message is shown to the user as it is. */
public final class BadInputException extends IOException {
  private static final long serialVersionUID = 1L;

  public BadInputException(String message) {
    super(message);
  }

  public BadInputException(String message, Throwable cause) {
    super(message, cause);
  }

  public static BadInputException changed(String how) {
    return new BadInputException(
        "The input changed since submission: %s. Leave the input alone while a job runs, and submit again."
            .formatted(how));
  }
}
