package io.weft.checkpoint;

import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** A job's folder, or Weft's own part of it, was removed under the job. */
public final class FolderRemovedException extends IOException {
  private static final long serialVersionUID = 1L;

  public FolderRemovedException(Path folder) {
    super(
        "%s was removed or emptied while the job ran. Leave a job's folders alone until it ends."
            .formatted(folder));
  }
}
