package io.weft.container.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * What has been appended to a task's standard output or error from some point on.
 *
 * @param start the file's length at that point
 */
public record LogFile(Path path, long start) {
  private static final int ANSWER_BYTES = 1 << 16;
  private static final Duration ANSWER_WAIT = Duration.ofMillis(700);

  /** Its future ends once it has been delivered. */
  public interface Signal {
    CompletableFuture<?> send() throws IOException;
  }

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

  /** What a process writes from now on in answer to a signal, such as its stacks. */
  public CompletableFuture<String> answerTo(Signal signal) throws IOException {
    LogFile answer = fromNow();
    return signal
        .send()
        .thenApplyAsync(
            sent -> answer.tail(ANSWER_BYTES),
            CompletableFuture.delayedExecutor(ANSWER_WAIT.toMillis(), TimeUnit.MILLISECONDS));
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
