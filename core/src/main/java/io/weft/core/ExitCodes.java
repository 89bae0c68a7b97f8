package io.weft.core;

import java.util.Map;

/** A process's exit code in words. */
public final class ExitCodes {
  /** A shell, and Java, report death by signal n as this plus n. */
  public static final int SIGNALLED = 128;

  private static final Map<Integer, String> SIGNALS =
      Map.of(
          1, "SIGHUP", 2, "SIGINT", 4, "SIGILL", 6, "SIGABRT", 7, "SIGBUS", 8, "SIGFPE", 9,
          "SIGKILL", 11, "SIGSEGV", 13, "SIGPIPE", 15, "SIGTERM");

  /** The exit code of a JVM of Weft's whose heap has run out. */
  public static final int OUT_OF_HEAP = 3;

  private ExitCodes() {}

  public static boolean isSignal(int code) {
    return SIGNALS.containsKey(code - SIGNALLED);
  }

  /** Completes "worker-1 on node7 ...". */
  public static String inWords(int code) {
    String signal = SIGNALS.get(code - SIGNALLED);
    return signal == null
        ? "exited with code " + code
        : "was killed by %s (exit code %s)".formatted(signal, code);
  }
}
