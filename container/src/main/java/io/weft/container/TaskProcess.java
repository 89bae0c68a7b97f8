package io.weft.container;

import io.weft.container.host.ContainerEnvironment;
import io.weft.container.host.LogFile;
import io.weft.core.ExitCodes;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.net.Link;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One incarnation of a container's task, and what the agent has heard from it. */
final class TaskProcess {

  private static final int QUOTED_BYTES = 4096;
  private static final int QUOTED_LINES = 20;

  private final long incarnation;
  private final Role role;
  private final LogFile stdout = LogFile.stdout().fromNow();
  private final LogFile stderr = LogFile.stderr().fromNow();
  private final Process process;

  @Nullable Link link;
  @Nullable TaskState state;
  @Nullable Failure lastWords;

  TaskProcess(long incarnation, Role role, ProcessBuilder builder) throws IOException {
    this.incarnation = incarnation;
    this.role = role;
    this.process =
        builder
            .redirectInput(new File("/dev/null"))
            .redirectOutput(stdout.appending())
            .redirectError(stderr.appending())
            .start();
  }

  long incarnation() {
    return incarnation;
  }

  long pid() {
    return process.pid();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  CompletableFuture<Process> onExit() {
    return process.onExit();
  }

  void kill() {
    process.destroyForcibly();
  }

  /** Why the process, which has exited, did so. */
  Failure failure() {
    if (lastWords != null) {
      return lastWords;
    }
    // The JVM says this on standard output, and exits before any of Weft's code can run.
    if (stdout.tail(QUOTED_BYTES).contains("Terminating due to java.lang.OutOfMemoryError")) {
      return Failure.outOfMemory("heap", role);
    }
    List<String> lines = stderr.tail(QUOTED_BYTES).lines().toList();
    return new Failure(
        Failure.Kind.CRASH,
        ExitCodes.inWords(process.exitValue()),
        String.join("\n", lines.subList(Math.max(0, lines.size() - QUOTED_LINES), lines.size())));
  }

  /** Asks the JVM itself, by SIGQUIT, so that it works when none of the task's threads does. */
  CompletableFuture<String> dumpThreads() throws IOException {
    return stdout
        .answerTo(() -> ContainerEnvironment.signal("QUIT", List.of(pid())))
        .thenApply(
            text ->
                text.isBlank()
                    ? "Process "
                        + pid()
                        + " gave no thread dump: it is stopped, or stuck below the JVM."
                    : text);
  }
}
