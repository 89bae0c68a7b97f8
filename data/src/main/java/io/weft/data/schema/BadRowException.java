package io.weft.data.schema;

import static java.util.Objects.requireNonNull;

/** What is wrong with a row, from code that does not know where the row is. */
public final class BadRowException extends Exception {
  private static final long serialVersionUID = 1L;

  /** The fault without the advice. */
  final String what;

  private final boolean skippable;

  public BadRowException(String what, String advice) {
    this(what, advice, true);
  }

  private BadRowException(String what, String advice, boolean skippable) {
    // No stack trace is recorded, since a user may allow millions of bad rows.
    super(what + ". " + advice + ".", null, false, false);
    this.what = what;
    this.skippable = skippable;
  }

  /** A fault that skipping one row would not cure. */
  public static BadRowException fatal(String what, String advice) {
    return new BadRowException(what, advice, false);
  }

  public String message() {
    return requireNonNull(getMessage());
  }

  public boolean isSkippable() {
    return skippable;
  }
}
