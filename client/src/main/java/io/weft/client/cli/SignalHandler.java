package io.weft.client.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
 * The API for signals is reached by reflection, since it is not part of Java SE.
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

  private static final String SIGNAL = "sun.misc.Signal";
  private static final String HANDLER = "sun.misc.SignalHandler";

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
    formerHandlers.forEach(SignalHandler::install);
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

  /**
   * Runs {@code action} on a signal, in place of the JVM's own handler, which runs the shutdown
   * hooks too but exits with 128 plus the signal's number. If the JVM lacks the API for signals,
   * its own handler stays.
   */
  private void handle(String name, Runnable action) {
    try {
      MethodHandle run =
          MethodHandles.lookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      Object handler =
          MethodHandleProxies.asInterfaceInstance(
              Class.forName(HANDLER), MethodHandles.dropArguments(run, 0, Class.forName(SIGNAL)));
      install(name, handler).ifPresent(former -> formerHandlers.put(name, former));
    } catch (ReflectiveOperationException absent) {
      formerHandlers.remove(name);
    }
  }

  /** Sets a signal's handler, and returns the former one. */
  private static Optional<Object> install(String name, Object handler) {
    try {
      Class<?> signal = Class.forName(SIGNAL);
      return Optional.ofNullable(
          signal
              .getMethod("handle", signal, Class.forName(HANDLER))
              .invoke(null, signal.getConstructor(String.class).newInstance(name), handler));
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }
}
