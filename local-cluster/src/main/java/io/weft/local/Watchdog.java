package io.weft.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import com.google.common.io.Resources;
import io.weft.core.Threads;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sees that no process which this JVM caused outlives it. Twice a second a thread sends the pids of
 * the JVM's descendants to a small shell script. The script kills them when its input ends, which
 * happens even if the JVM dies of SIGKILL. Safe for any thread.
 */
final class Watchdog {
  private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
  private static final Duration REPORT_EVERY = Duration.ofMillis(500);
  private static final Duration SWEEP_EVERY = Duration.ofMillis(50);
  private static final Duration KILL_TIMEOUT = Duration.ofSeconds(5);

  private final Process shell;
  private final Future<?> reports;

  /** Remembered, because a process whose parent has died is no longer found as a descendant. */
  private final Set<ProcessHandle> known = new HashSet<>();

  /**
   * Starts the shell script. After killing the processes it also removes the folder {@code
   * disposable}.
   */
  Watchdog(Path disposable) throws IOException {
    String script = Resources.toString(Resources.getResource(Watchdog.class, "watchdog.sh"), UTF_8);
    shell =
        new ProcessBuilder("bash", "-c", script, "weft-watchdog", disposable.toString())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
    ScheduledExecutorService thread = Threads.single("weft-watchdog");
    reports = thread.scheduleWithFixedDelay(this::report, 0, REPORT_EVERY.toMillis(), MILLISECONDS);
  }

  /** Does now what would be done at the JVM's death, and waits for it. */
  void killAll() throws IOException, InterruptedException {
    reports.cancel(false);
    synchronized (this) {
      report();
      if (shell.isAlive()) {
        shell.getOutputStream().close();
      }
    }
    shell.waitFor(KILL_TIMEOUT.toMillis(), MILLISECONDS);

    // A container that was being started just then is not on the shell's list.
    long deadline = System.nanoTime() + KILL_TIMEOUT.toNanos();
    List<ProcessHandle> left;
    do {
      Thread.sleep(SWEEP_EVERY.toMillis());
      left = descendants();
      left.forEach(ProcessHandle::destroyForcibly);
    } while (!left.isEmpty() && System.nanoTime() < deadline);
  }

  private synchronized void report() {
    known.removeIf(process -> !process.isAlive());
    known.addAll(descendants());
    String line = known.stream().map(process -> Long.toString(process.pid())).collect(joining(" "));
    try {
      shell.getOutputStream().write((line + "\n").getBytes(UTF_8));
      shell.getOutputStream().flush();
    } catch (IOException e) {
      LOG.debug("The watchdog's shell has gone", e);
    }
  }

  private List<ProcessHandle> descendants() {
    return ProcessHandle.current().descendants().filter(p -> p.pid() != shell.pid()).toList();
  }
}
