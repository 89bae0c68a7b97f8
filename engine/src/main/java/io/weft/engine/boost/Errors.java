package io.weft.engine.boost;

import io.weft.core.control.FatalException;

/** Reads XGBoost's errors, which say what kind they are only in their text. */
final class Errors {
  private Errors() {}

  /** Whether it came from the links between workers, which another group may cure. */
  static boolean isOfTheGroup(Exception e) {
    return String.valueOf(e.getMessage()).contains("/collective/");
  }

  /** The message without its time, source file and native stack. */
  static String brief(Exception e) {
    return String.valueOf(e.getMessage())
        .replaceFirst("(?s)\\s*Stack trace:.*", "")
        .replaceFirst("^\\[[\\d:]+] \\S+: ", "")
        .strip();
  }

  static FatalException fatal(Exception e) {
    return new FatalException("XGBoost says: " + brief(e));
  }
}
