package io.weft.core.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Writes and parses a job's diagnostics in YARN. Their last line names the job's output folder,
 * which is how the client finds the files of an ended job.
 */
public final class Diagnostics {
  private static final String OUTPUT_LINE = "Output: ";

  /**
   * YARN drops the start of diagnostics that are too long, and the start holds the cause. So Weft
   * cuts them to this size itself.
   */
  private static final int MOST_BYTES = 4096;

  private static final String CUT = "\n...";

  /** Starts the last line of a master that dies, whose last 4 KB of errors YARN keeps. */
  private static final String CRASH_MARK = "Weft's master cannot go on. ";

  private static final Pattern CRASH = Pattern.compile(Pattern.quote(CRASH_MARK) + "(.*)");
  private static final int MOST_CAUSE_CHARS = 900;

  private Diagnostics() {}

  /** The line that a dying master writes last. */
  public static String crashLine(Throwable failure) {
    return CRASH_MARK + causeOf(failure);
  }

  /** The cause in the last {@link #crashLine} that YARN's diagnostics quote. */
  public static Optional<String> crashIn(String diagnostics) {
    return CRASH
        .matcher(diagnostics)
        .results()
        .reduce((first, last) -> last)
        .map(line -> line.group(1));
  }

  /** A failure in one line. Only an {@link IOException}'s message is trusted to explain itself. */
  public static String causeOf(Throwable failure) {
    return firstLine(failure instanceof IOException ? messageOf(failure) : failure.toString());
  }

  /**
   * A failure's message as a clause: one line, with no full stop and no pointer to Hadoop's wiki.
   */
  public static String brief(Throwable failure) {
    return firstLine(messageOf(failure)).replaceFirst("(; For more details see:.*|\\.)$", "");
  }

  public static String messageOf(Throwable failure) {
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  /** Hadoop's servers put their own stack trace into the lines that follow. */
  private static String firstLine(String text) {
    return Ascii.truncate(text.lines().findFirst().orElse(""), MOST_CAUSE_CHARS, "...");
  }

  /** Cuts the message's end off if the whole would be over 4 KB. */
  public static String of(String message, String output) {
    String last = "\n" + OUTPUT_LINE + output;
    int room = MOST_BYTES - last.getBytes(UTF_8).length;
    if (message.getBytes(UTF_8).length <= room) {
      return message + last;
    }
    CharBuffer kept = CharBuffer.wrap(message);
    UTF_8.newEncoder().encode(kept, ByteBuffer.allocate(Math.max(0, room - CUT.length())), true);
    return message.substring(0, kept.position()) + CUT + last;
  }

  /** The output folder that the diagnostics name; empty if YARN wrote them, not Weft's master. */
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
