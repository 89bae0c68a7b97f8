package io.weft.container.host;

import com.google.common.io.Resources;
import io.weft.core.jvm.ProcFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;

/**
 * Ends every descendant of a container's task, also one that has left its process group, and also
 * when the agent is killed outright. It is a small shell in a session of its own, which waits for
 * its pipe from the agent to close; it knows descendants by a mark that they inherit in their
 * environment.
 */
public final class ProcessReaper implements AutoCloseable {
  private static final long WAIT_SECONDS = 2;

  private final Process shell;

  private ProcessReaper(Process shell) {
    this.shell = shell;
  }

  /** Starts waiting for the processes of one start of the task. */
  public static ProcessReaper of(long start) throws IOException {
    return start(ContainerEnvironment.MARK_VARIABLE + "=" + ContainerEnvironment.mark(start));
  }

  /** Starts waiting. {@code mark} is a whole environment entry, {@code NAME=value}. */
  static ProcessReaper start(String mark) throws IOException {
    String script =
        Resources.toString(
            Resources.getResource(ProcessReaper.class, "reaper.sh"), StandardCharsets.UTF_8);
    return new ProcessReaper(
        new ProcessBuilder("setsid", "sh", "-c", script, "weft-reaper", mark)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start());
  }

  /**
   * Kills the processes of every start of this container's task that are still this one's
   * descendants.
   */
  public static void killTasks() {
    ProcFiles.thisTree().stream()
        .skip(1)
        .filter(process -> ProcFiles.hasVariable(process, ContainerEnvironment.MARK_VARIABLE))
        .forEach(ProcessHandle::destroyForcibly);
  }

  /** Begins to kill them, and returns at once. */
  public void begin() {
    try {
      shell.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills them now, and waits a moment for that to end. */
  @Override
  public void close() {
    begin();
    shell.onExit().completeOnTimeout(shell, WAIT_SECONDS, TimeUnit.SECONDS).join();
  }
}
