package io.weft.it.rig;

import static io.weft.it.rig.Waiting.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A process that the rig started, with its output in files. It ends with this JVM at the latest.
 */
public final class Child implements AutoCloseable {
  private final Process process;
  private final Path out;
  private final Path err;
  private final Thread hook = new Thread(this::end);

  /** The words become text by {@code toString}. */
  public Child(Path folder, Map<String, String> environment, List<?> words) {
    try {
      out = Files.createTempFile(folder, "child-", ".out");
      err = Files.createTempFile(folder, "child-", ".err");
      ProcessBuilder builder =
          new ProcessBuilder(words.stream().map(Object::toString).toList())
              .directory(folder.toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().keySet().removeIf(name -> name.startsWith("HADOOP_"));
      builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
      builder.environment().putAll(environment);
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(hook);
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  /** What it has written to standard error so far. */
  public String err() {
    return read(err);
  }

  /** What it has written to standard output so far. */
  public String out() {
    return read(out);
  }

  /** For {@code failFast}: throws if the process has ended. */
  public void requireAlive() {
    if (!process.isAlive()) {
      throw new AssertionError(
          "The process exited with %s.%n%s".formatted(process.exitValue(), err()));
    }
  }

  /** Waits until it names an application on standard error. */
  public String application() {
    return await("an application id")
        .failFast(this::requireAlive)
        .until(() -> Job.idIn(err()), Optional::isPresent)
        .orElseThrow();
  }

  /**
   * Waits for its end, and returns the time of that in milliseconds since 1970. It does not poll.
   */
  public long endTime() {
    return process.onExit().thenApply(ended -> System.currentTimeMillis()).join();
  }

  /** Waits for its end. */
  public Result result() {
    await("the end of process " + process.pid()).until(() -> !process.isAlive());
    return new Result(process.exitValue(), read(out), err());
  }

  @Override
  public void close() {
    end();
    Runtime.getRuntime().removeShutdownHook(hook);
  }

  private void end() {
    process.destroy();
    await("the end of process " + process.pid()).until(() -> !process.isAlive());
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
