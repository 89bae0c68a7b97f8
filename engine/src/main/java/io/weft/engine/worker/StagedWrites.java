package io.weft.engine.worker;

import io.weft.core.task.Background;
import io.weft.core.task.Disk;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes to a folder that the master has staged. The folder is taken away when that master is
 * replaced. A write then fails, which is no fault of the worker's.
 */
public final class StagedWrites {
  private static final Logger LOG = LoggerFactory.getLogger(StagedWrites.class);

  private StagedWrites() {}

  /** Empty if the folder is gone. Any other failure is thrown, unchecked. */
  public static <T> Optional<T> attempt(Disk disk, String folder, Background.BlockingCall<T> work) {
    try {
      try {
        return Optional.of(work.run());
      } catch (IOException e) {
        if (!disk.isGone(folder)) {
          throw e;
        }
        LOG.info("{} is gone, so its master has been replaced. Waiting for new orders.", folder);
        return Optional.empty();
      }
    } catch (IOException e) {
      throw Worker.unchecked(e);
    }
  }
}
