package io.weft.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The result of a child process that calls the GPU driver, and so may hang or crash.
 *
 * @param output standard output and error together
 */
public record Subprocess(int status, String output) {
  private static final int MAX_OUTPUT_BYTES = 1 << 20;
  private static final Duration KILL_WAIT = Duration.ofSeconds(2);

  /**
   * Empty if the process had to be killed at the deadline.
   *
   * @param variables on top of this process's own
   */
  public static Optional<Subprocess> run(
      List<String> command, Map<String, String> variables, Duration deadline) throws IOException {
    // A file, unlike a pipe, can neither fill up nor keep its reader waiting.
    Path output = Files.createTempFile("weft-gpu-", ".out");
    try (InputStream in = Files.newInputStream(output)) {
      ProcessBuilder builder =
          new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
      builder.environment().putAll(variables);
      Process child = builder.start();
      try {
        return child.waitFor(deadline.toMillis(), MILLISECONDS)
            ? Optional.of(
                new Subprocess(
                    child.exitValue(), new String(in.readNBytes(MAX_OUTPUT_BYTES), UTF_8)))
            : Optional.empty();
      } finally {
        kill(child);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    } finally {
      Files.deleteIfExists(output);
    }
  }

  private static void kill(Process child) throws InterruptedException {
    List<ProcessHandle> descendants = child.isAlive() ? child.descendants().toList() : List.of();
    child.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    // A process that is stuck inside the kernel's driver does not die even of SIGKILL.
    child.waitFor(KILL_WAIT.toMillis(), MILLISECONDS);
  }
}
