package io.weft.core.job;

import java.util.Optional;

/**
 * A job's diagnostics in YARN. They end in its output folder, which is how an ended job is found.
 */
public final class Diagnostics {
  private static final String OUTPUT_LINE = "Output: ";

  private Diagnostics() {}

  public static String of(String message, String output) {
    return message + "\n" + OUTPUT_LINE + output;
  }

  /** Empty if YARN wrote them itself. */
  public static Optional<String> outputIn(String diagnostics) {
    return diagnostics
        .lines()
        .filter(line -> line.startsWith(OUTPUT_LINE))
        .reduce((first, last) -> last)
        .map(line -> line.substring(OUTPUT_LINE.length()));
  }

  public static String messageIn(String diagnostics) {
    return outputIn(diagnostics)
        .map(output -> diagnostics.replace(of("", output), ""))
        .orElse(diagnostics)
        .strip();
  }
}
