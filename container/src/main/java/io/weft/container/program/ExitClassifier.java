package io.weft.container.program;

import io.weft.container.host.LogFile;
import io.weft.core.ExitCodes;
import io.weft.core.control.Failure;
import io.weft.core.control.ProgramExit;
import io.weft.core.framework.Framework;
import io.weft.core.framework.Frameworks;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out from a process's exit code and the end of its standard error why it failed. Only the
 * text shows whether a framework's process failed by itself or because a peer had died.
 */
final class ExitClassifier {
  /** How much of the end of standard error is looked at. */
  static final int READ_BYTES = 16 << 10;

  private static final int SEARCHED_BYTES = 1 << 18;
  private static final int QUOTED_LINES = 20;
  private static final int TRACEBACK_LINES = 60;
  private static final int NOT_RUNNABLE = 126;
  private static final int NOT_FOUND = 127;
  private static final int ABORTED = 134;
  private static final String SHIP_IT =
      "\nShip it with --files or --archives, or install it on the nodes.";
  private static final Pattern TRACEBACK =
      Pattern.compile("Traceback \\(most recent call last\\)|Fatal Python error");
  private static final Pattern MISSING =
      Pattern.compile(
          "can't open file '|ModuleNotFoundError: |: No module named |[Cc]annot open \\S+: No such"
              + " file");
  private static final Pattern PORT =
      anyOf("address already in use|EADDRINUSE", Framework::portTakenErrors);
  private static final Pattern PEER =
      anyOf("connection (closed|reset) by (remote )?peer|broken pipe", Framework::peerLostErrors);

  private ExitClassifier() {}

  /** Whether Python has written a traceback in this part of a log. */
  static boolean hasTraceback(LogFile errors) {
    return TRACEBACK.matcher(errors.tail(SEARCHED_BYTES)).find();
  }

  /** {@code code} is not 0. {@code who} follows the cause, such as " in rank 3". */
  static ProgramExit of(int code, String command, String who, String stderr) {
    String quote = lastLines(stderr);
    String cause = ExitCodes.inWords(code) + who;
    if (code == NOT_FOUND || code == NOT_RUNNABLE) {
      return failed(
          ProgramExit.Kind.FAILED,
          Failure.Kind.FATAL,
          "could not run %s, or a command in it (exit code %s)".formatted(command, code),
          quote + SHIP_IT);
    }
    // What a process wrote before it was killed says nothing of why it ended.
    String said = ExitCodes.isSignal(code) && code != ABORTED ? "" : quote;
    String lastLine = said.lines().reduce("", (earlier, later) -> later);
    ProgramExit.Kind kind =
        PORT.matcher(said).find()
            ? ProgramExit.Kind.PORT_TAKEN
            : PEER.matcher(said).find() ? ProgramExit.Kind.PEER_LOST : ProgramExit.Kind.FAILED;
    return MISSING.matcher(lastLine).find()
        ? failed(kind, Failure.Kind.FATAL, cause, quote + SHIP_IT)
        : failed(kind, Failure.Kind.CRASH, cause, quote);
  }

  private static ProgramExit failed(
      ProgramExit.Kind kind, Failure.Kind retry, String cause, String detail) {
    return new ProgramExit(kind, new Failure(retry, cause, detail), "");
  }

  /** The last lines, or more if that takes in a traceback. */
  private static String lastLines(String stderr) {
    List<String> lines = stderr.strip().lines().toList();
    int from = Math.max(0, lines.size() - QUOTED_LINES);
    for (int i = Math.max(0, lines.size() - TRACEBACK_LINES); i < lines.size(); i++) {
      if (TRACEBACK.matcher(lines.get(i)).find()) {
        return String.join("\n", lines.subList(i, lines.size()));
      }
    }
    return String.join("\n", lines.subList(from, lines.size()));
  }

  /** Every framework's errors count, since a program may use more than the one that it names. */
  private static Pattern anyOf(String general, Function<Framework, List<String>> errors) {
    return Pattern.compile(
        Stream.concat(Stream.of(general), Frameworks.ALL.stream().map(errors).flatMap(List::stream))
            .collect(Collectors.joining("|")),
        Pattern.CASE_INSENSITIVE);
  }
}
