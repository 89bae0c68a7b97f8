package io.weft.container.checkpoint;

import java.io.IOException;

/** Watches the {@code --checkpoint-file} or {@code --checkpoint-folder} of one run. */
public interface SavedFiles {
  /** Blocks. To be called several times a second, and once more when the writers have ended. */
  void look(Writers writers) throws IOException;
}
