package io.weft.boot;

/** The Java that this process runs on. */
final class ThisJava {
  private static final int NEEDED = 17;

  private ThisJava() {}

  /** Java 8 calls itself 1.8. */
  static boolean isTooOld() {
    return Double.parseDouble(System.getProperty("java.specification.version")) < NEEDED;
  }

  /** A sentence with both versions. {@code who} is what has this Java. */
  static String tooOldMessage(String who) {
    return String.format(
        "Weft %s needs Java %s or newer, and %s has Java %s, in %s.",
        Version.CURRENT,
        NEEDED,
        who,
        System.getProperty("java.version"),
        System.getProperty("java.home"));
  }
}
