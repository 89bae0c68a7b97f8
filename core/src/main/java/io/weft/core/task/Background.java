package io.weft.core.task;

import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * A server's way to the disk: work runs on another thread, and its outcome comes back to the
 * server's own.
 *
 * @param other runs one piece of work at a time, in order
 */
public record Background(Disk disk, Executor other, Executor own, ProgressMonitor monitor) {
  /** Something that blocks. */
  public interface Work<T> {
    T run() throws IOException;
  }

  public <T> void run(Work<T> work, Consumer<T> onDone, Consumer<IOException> onFailed) {
    other.execute(
        () -> {
          monitor.markBusy();
          try {
            T result = work.run();
            own.execute(() -> onDone.accept(result));
          } catch (IOException e) {
            own.execute(() -> onFailed.accept(e));
          } finally {
            monitor.markIdle();
          }
        });
  }
}
