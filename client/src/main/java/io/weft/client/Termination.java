package io.weft.client;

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
import org.jspecify.annotations.Nullable;

/**
 * While it is open, SIGTERM and Ctrl-C kill the job, leave the command a moment to report that, and
 * end the process with code 3. The kill runs on the thread of Hadoop's shutdown hooks.
 */
final class Termination implements AutoCloseable {
  /** Hooks run from the highest priority down, and this one needs YARN and the file systems. */
  private static final int PRIORITY = FileSystem.SHUTDOWN_HOOK_PRIORITY + 1000;

  private static final Duration LIMIT = Duration.ofSeconds(20);

  private final Runnable kill;
  private final Runnable hook = this::onShutdown;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Map<String, Object> formerHandlers = new HashMap<>();
  private volatile boolean begun;

  private Termination(Runnable kill) {
    this.kill = kill;
  }

  static Termination onSignal(Runnable kill) {
    Termination termination = new Termination(kill);
    try {
      ShutdownHookManager.get()
          .addShutdownHook(termination.hook, PRIORITY, LIMIT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (IllegalStateException shuttingDown) {
      termination.begun = true;
    }
    // Oozie's launcher forbids System.exit, so there the JVM's own handlers must run the hook.
    for (String signal : OozieAction.isLaunched() ? List.<String>of() : List.of("TERM", "INT")) {
      handle(signal, null).ifPresent(former -> termination.formerHandlers.put(signal, former));
    }
    return termination;
  }

  boolean hasBegun() {
    return begun;
  }

  @Override
  public void close() {
    closed.countDown();
    formerHandlers.forEach(Termination::handle);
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
      // Hadoop interrupts a hook at its limit, and goes on to the next.
      try {
        closed.await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Sets a signal's handler, and returns the former one. The JVM's own handler runs the hooks too,
   * but exits with 128 plus the signal's number; it stays where this API is absent.
   *
   * @param handler null for one that exits with code 3
   */
  private static Optional<Object> handle(String name, @Nullable Object handler) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> type = Class.forName("sun.misc.SignalHandler");
      return Optional.ofNullable(
          signal
              .getMethod("handle", signal, type)
              .invoke(
                  null,
                  signal.getConstructor(String.class).newInstance(name),
                  handler != null ? handler : exiting(signal, type)));
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }

  private static Object exiting(Class<?> signal, Class<?> type)
      throws ReflectiveOperationException {
    MethodHandle exit =
        MethodHandles.lookup()
            .findStatic(System.class, "exit", MethodType.methodType(void.class, int.class));
    MethodHandle withCode = MethodHandles.insertArguments(exit, 0, ExitCode.STOPPED.number());
    return MethodHandleProxies.asInterfaceInstance(
        type, MethodHandles.dropArguments(withCode, 0, signal));
  }
}
