package io.weft.client.cli;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * Handles signals while {@code submit} has a job on the cluster.
 *
 * <p>While it is open, SIGTERM and Ctrl-C kill the job, leave the command up to 20 s to report
 * that, and end the process with code 3. The kill runs on the thread of Hadoop's shutdown hooks.
 * SIGHUP, as from a closed terminal, is only noted, so that the command can leave the job running.
 */
public final class SignalHandler implements AutoCloseable {
  /**
   * A configuration key that the local cluster sets if it ends with this process. The command then
   * goes on following its job after SIGHUP, since exiting would end the job.
   */
  public static final String TEMPORARY_CLUSTER = "weft-local.temporary-cluster";

  /** Hooks run from the highest priority down, and this one needs YARN and the file systems. */
  private static final int PRIORITY = FileSystem.SHUTDOWN_HOOK_PRIORITY + 1000;

  private static final Duration HOOK_TIMEOUT = Duration.ofSeconds(20);

  private final Runnable kill;
  private final Runnable hook = this::onShutdown;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Map<String, Object> formerHandlers = new HashMap<>();
  private volatile boolean begun;
  private volatile boolean hungUp;

  private SignalHandler(Runnable kill) {
    this.kill = kill;
  }

  public static SignalHandler onSignal(Runnable kill) {
    SignalHandler signals = new SignalHandler(kill);
    try {
      ShutdownHookManager.get()
          .addShutdownHook(signals.hook, PRIORITY, HOOK_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (IllegalStateException shuttingDown) {
      signals.begun = true;
    }
    // Oozie's launcher forbids System.exit, so there the JVM's own handlers must run the hook.
    for (String signal : OozieAction.isLaunched() ? List.<String>of() : List.of("TERM", "INT")) {
      signals.handle(signal, () -> System.exit(ExitCode.STOPPED.number()));
    }
    signals.handle("HUP", () -> signals.hungUp = true);
    return signals;
  }

  public boolean hasHungUp() {
    return hungUp;
  }

  public boolean hasBegun() {
    return begun;
  }

  @Override
  public void close() {
    closed.countDown();
    formerHandlers.forEach(Signals::install);
    try {
      ShutdownHookManager.get().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      begun = true;
    }
  }

  private void onShutdown() {
    begun = true;
    if (closed.getCount() > 0) {
      kill.run();
      // Wait for the command to report. Hadoop interrupts this wait after HOOK_TIMEOUT.
      try {
        closed.await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void handle(String name, Runnable action) {
    Signals.handle(name, action).ifPresent(former -> formerHandlers.put(name, former));
  }
}
