package io.weft.engine;

import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.task.Background;
import io.weft.core.task.Disk;
import io.weft.core.task.ProgressMonitor;
import java.io.IOException;
import java.util.Optional;

/** What a built-in worker task runs. Every method is called on one thread, and may block. */
public interface WorkerLoop {
  void onOrders(Message.Orders orders);

  /** To be called several times a second. */
  default void onTick() {}

  /**
   * Does work that writes in a staging folder. Empty if the folder was taken away meanwhile: its
   * master has been replaced, which is no fault of the worker's, and new orders will come.
   */
  static Optional<PassResult> writeIn(
      String folder, Disk disk, ProgressMonitor monitor, Background.Work<PassResult> work)
      throws IOException {
    monitor.markBusy();
    try {
      return Optional.of(work.run());
    } catch (IOException e) {
      if (disk.isGone(folder)) {
        return Optional.empty();
      }
      throw e;
    } finally {
      monitor.markIdle();
    }
  }
}
