package io.weft.core.task;

import io.weft.core.control.TaskState;
import io.weft.core.training.TrainingPosition;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Predicate;

/** Where checkpoints are kept. Every call blocks. */
public interface Disk {
  /** Writes one file of a checkpoint that is in the making. */
  TaskState.Part write(String folder, String name, Content content) throws IOException;

  /**
   * Gives the reader each wanted file of a committed checkpoint, and verifies it. Those of an
   * increment come after those of what it adds to.
   *
   * @throws DamagedException if what the reader was given cannot be trusted
   */
  TrainingPosition read(String checkpoint, Predicate<String> wanted, Reader reader)
      throws IOException;

  /** Whether a staging folder has been taken away, as it is when its master is replaced. */
  boolean isGone(String folder) throws IOException;

  /** A file's bytes. */
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Takes a file's bytes. */
  interface Reader {
    void readFrom(InputStream in) throws IOException;
  }

  /** A checkpoint that is not as it was written. */
  final class DamagedException extends IOException {
    private static final long serialVersionUID = 1L;

    public DamagedException(IOException cause) {
      super(cause.getMessage(), cause);
    }
  }
}
