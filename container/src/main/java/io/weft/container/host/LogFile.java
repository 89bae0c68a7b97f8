package io.weft.container.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * What has been appended to a task's standard output or error from some point on.
 *
 * @param start the file's length at that point
 */
public record LogFile(Path path, long start) {
  private static final int ANSWER_BYTES = 1 << 16;
  private static final int QUOTED_LINES = 20;
  private static final int QUOTED_CHARS = 4096;
  private static final long ANSWER_MILLIS = 700;

  public static LogFile stdout() {
    return new LogFile(ContainerEnvironment.logFolder().resolve("stdout"), 0);
  }

  public static LogFile stderr() {
    return new LogFile(ContainerEnvironment.logFolder().resolve("stderr"), 0);
  }

  public LogFile fromNow() {
    return new LogFile(path, path.toFile().length());
  }

  public ProcessBuilder.Redirect appending() {
    return ProcessBuilder.Redirect.appendTo(path.toFile());
  }

  /**
   * Sends signals, such as {@code QUIT}, and a moment later gives {@code onAnswer} what the
   * processes have written since, such as their stacks.
   */
  // A future's callback only hands over to the given thread, where failures are caught.
  @SuppressWarnings("FutureReturnValueIgnored")
  public void readAnswerTo(
      List<String> signals,
      List<ProcessHandle> processes,
      Executor thread,
      Consumer<String> onAnswer)
      throws IOException {
    LogFile answer = fromNow();

    Executor later = CompletableFuture.delayedExecutor(ANSWER_MILLIS, MILLISECONDS, thread);
    ProcessSignals.send(signals, processes)
        .thenRun(() -> later.execute(() -> onAnswer.accept(answer.tail(ANSWER_BYTES))));
  }

  /** The last few lines, to quote in a failure's message, without Weft's routine log lines. */
  public String lastErrors() {
    String text = tail(ANSWER_BYTES);
    // The first line may have been cut, and then cannot be told from a routine one.
    boolean isCut = path.toFile().length() - start > ANSWER_BYTES;
    List<String> lines =
        text.lines()
            .skip(isCut ? 1 : 0)
            .filter(line -> !line.matches("\\S+ \\S+ INFO .*"))
            .toList();
    String last =
        lines.stream().skip(Math.max(0, lines.size() - QUOTED_LINES)).collect(joining("\n"));
    return last.substring(Math.max(0, last.length() - QUOTED_CHARS));
  }

  /** At most the last {@code bytes}. */
  public String tail(int bytes) {
    try (InputStream in = Files.newInputStream(path)) {
      long size = Files.size(path);
      // A shell that writes to /dev/stderr empties the file first.
      in.skipNBytes(Math.max(start <= size ? start : 0, size - bytes));
      return new String(in.readNBytes(bytes), UTF_8);
    } catch (IOException e) {
      return "(" + path + " cannot be read: " + e + ")";
    }
  }
}
