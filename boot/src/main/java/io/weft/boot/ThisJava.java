package io.weft.boot;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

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

  /**
   * Calls a class's main method. Unlike reflection, a method handle does not wrap what that throws,
   * so Oozie shows the real exception's message.
   */
  static void callMain(String className, String[] args) throws Throwable {
    MethodHandles.publicLookup()
        .findStatic(
            Class.forName(className), "main", MethodType.methodType(void.class, String[].class))
        .invokeExact(args);
  }
}
