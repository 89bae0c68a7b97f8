package io.weft.client.cli;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import com.google.common.base.Ticker;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationReport;

/**
 * Results on standard output; messages and progress on standard error. Safe for any thread.
 *
 * <p>Messages quote input files and other processes, so their control characters are replaced.
 */
public final class Terminal {
  /** Is told how a command goes, as values and not as text, so that Oozie can pass them on. */
  public interface Listener {
    Listener NONE = new Listener() {};

    default void onApplication(String id, String trackingUrl) {}

    default void onEnded(Summary summary, Optional<Path> output) {}

    /** The command ends with this message. */
    default void onError(String message) {}
  }

  private static final Duration PLAIN_PERIOD = Duration.ofSeconds(10);
  private static final String ERASE_LINE = "\r\033[K";
  private static final int BAR_CELLS = 20;
  private static final int BAR_COLUMNS = 79;
  private static final CharMatcher CONTROL_CHARACTERS =
      CharMatcher.javaIsoControl().and(CharMatcher.noneOf("\n\t"));

  private final PrintStream out;
  private final PrintStream err;
  private final boolean interactive;
  private final Listener listener;
  private final Stopwatch sincePlainLine;
  private String bar = "";

  public Terminal(
      PrintStream out, PrintStream err, boolean interactive, Ticker ticker, Listener listener) {
    this.listener = listener;
    this.out = out;
    this.err = err;
    this.interactive = interactive;
    this.sincePlainLine = Stopwatch.createStarted(ticker);
  }

  public static Terminal of(PrintStream out, PrintStream err, Listener listener) {
    boolean interactive =
        err.equals(System.err) && !"dumb".equals(System.getenv("TERM")) && isErrorATerminal();
    return new Terminal(out, err, interactive, Ticker.systemTicker(), listener);
  }

  public Listener listener() {
    return listener;
  }

  public void announce(ApplicationReport report) {
    say("Tracking URL: " + report.getTrackingUrl());
    listener.onApplication(
        report.getApplicationId().toString(), String.valueOf(report.getTrackingUrl()));
  }

  public synchronized void say(String message) {
    endProgress();
    err.println(printable(message));
    err.flush();
  }

  public void warn(String warning) {
    say("Warning: " + warning);
  }

  public synchronized void result(String text) {
    endProgress();
    out.println(printable(text));
    out.flush();
  }

  /**
   * Standard output, for results too large to hold in memory. Control characters written here are
   * not replaced.
   */
  public OutputStream resultStream() {
    return out;
  }

  /** Redraws the bar or, off a terminal, prints a line now and then. */
  public synchronized void progress(double share, String words) {
    int percent = (int) (100 * Math.max(0, Math.min(1, share)));
    String line = CharMatcher.whitespace().collapseFrom(printable(words), ' ');
    if (interactive) {
      String cells = Strings.padEnd("#".repeat(percent * BAR_CELLS / 100), BAR_CELLS, '.');
      String next = Ascii.truncate("[" + cells + "] " + percent + "% " + line, BAR_COLUMNS, "...");
      if (!next.equals(bar)) {
        bar = next;
        err.print(ERASE_LINE + bar);
      }
    } else if (sincePlainLine.elapsed().compareTo(PLAIN_PERIOD) >= 0) {
      sincePlainLine.reset().start();
      err.println(percent + "% " + line);
    }
    err.flush();
  }

  public synchronized void endProgress() {
    if (!bar.isEmpty()) {
      bar = "";
      err.print(ERASE_LINE);
      err.flush();
    }
  }

  private static String printable(String text) {
    return CONTROL_CHARACTERS.replaceFrom(text.replace("\r\n", "\n"), '?');
  }

  // System.console() tests standard input and output, not standard error, and the summary is often
  // piped away. So it is only the fallback. It is compared with null because Console.isTerminal is
  // newer than Java 17.
  @SuppressWarnings("SystemConsoleNull")
  private static boolean isErrorATerminal() {
    try {
      String device = Files.readSymbolicLink(Paths.get("/proc/self/fd/2")).toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException e) {
      return System.console() != null;
    }
  }
}
