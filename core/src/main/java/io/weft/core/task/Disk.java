package io.weft.core.task;

import io.weft.core.storage.Content;
import io.weft.core.storage.ContentReader;
import io.weft.core.storage.StoredFile;
import io.weft.core.training.TrainingPosition;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Predicate;

/** Where checkpoints and models are kept. Every call blocks. */
public interface Disk {
  /** Writes one file of a checkpoint that is in the making. */
  StoredFile write(String folder, String name, Content content) throws IOException;

  /**
   * Gives the reader each wanted file of a committed checkpoint, and verifies it. An increment's
   * files come after those of its base.
   *
   * @throws DamagedCheckpointException if what the reader was given cannot be trusted
   */
  TrainingPosition read(String checkpoint, Predicate<String> wanted, ContentReader reader)
      throws IOException;

  /** Reads a file from an offset on. Nothing is verified. */
  InputStream open(String file, long offset) throws IOException;

  void delete(String file) throws IOException;

  /** Whether a staging folder has been taken away, as it is when its master is replaced. */
  boolean isGone(String folder) throws IOException;
}
