package io.weft.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The demo's running commentary: its own steps, and beneath them what the client says, from which
 * it learns the application's id. Safe for any thread.
 */
final class DemoCommentary {
  private static final Pattern APPLICATION = Pattern.compile("application_\\d+_\\d+");

  private final PrintStream console;
  private volatile Optional<String> application = Optional.empty();

  DemoCommentary(PrintStream console) {
    this.console = console;
  }

  void say(String step) {
    console.println("==> " + step);
  }

  /** A stream for the client's messages. */
  PrintStream forClient() {
    return new PrintStream(new Lines(), true, UTF_8);
  }

  /** The first application that the client named. */
  Optional<String> application() {
    return application;
  }

  private synchronized void onClientLine(String line) {
    console.println("    " + line);
    if (application.isEmpty()) {
      application = APPLICATION.matcher(line).results().findFirst().map(MatchResult::group);
    }
  }

  private final class Lines extends OutputStream {
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    @Override
    public void write(int next) {
      if (next == '\n') {
        onClientLine(line.toString(UTF_8));
        line.reset();
      } else {
        line.write(next);
      }
    }
  }
}
