package io.weft.checkpoint;

import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** Something that Weft did not write lies where it would have to write or remove. */
public final class ForeignFileException extends IOException {
  private static final long serialVersionUID = 1L;

  ForeignFileException(Path file, boolean onRecord) {
    super(
        "%s lies where the job's results go, and %s. Weft removes only what it wrote: move the file away, or choose another --output."
            .formatted(
                file,
                onRecord
                    ? "has been changed since Weft wrote it"
                    : "Weft has no record of writing it"));
  }
}
