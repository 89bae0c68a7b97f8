package io.weft.core.task;

import io.weft.core.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Runs blocking work, such as a checkpoint's, on another thread, and hands its outcome back to the
 * thread that asked. The task counts as busy while the work runs.
 *
 * @param workThread runs one piece of work at a time, in order
 * @param ownerThread the thread that asks
 */
public record Background(
    Disk disk, Executor workThread, Executor ownerThread, ProgressMonitor monitor) {
  /**
   * Runs the work on a new thread. An unchecked exception goes to that thread's handler for
   * uncaught exceptions.
   */
  public Background(Disk disk, Executor ownerThread, ProgressMonitor monitor) {
    this(
        disk, Executors.newSingleThreadExecutor(Threads.named("background")), ownerThread, monitor);
  }

  /** Something that blocks. */
  public interface BlockingCall<T> {
    T run() throws IOException;
  }

  /**
   * A callback for long work. Each call marks progress, or throws if the work is no longer wanted.
   */
  ProgressCallback progressWhile(BooleanSupplier wanted) {
    return () -> {
      if (!wanted.getAsBoolean()) {
        throw new InterruptedIOException("newer orders have called it off");
      }
      monitor.markProgress();
    };
  }

  public <T> void run(BlockingCall<T> work, Consumer<T> onDone, Consumer<IOException> onFailed) {
    workThread.execute(
        () -> {
          monitor.markBusy();
          try {
            T result = work.run();
            ownerThread.execute(() -> onDone.accept(result));
          } catch (IOException e) {
            ownerThread.execute(() -> onFailed.accept(e));
          } finally {
            monitor.markIdle();
          }
        });
  }
}
