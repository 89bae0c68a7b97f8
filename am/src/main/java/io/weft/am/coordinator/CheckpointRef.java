package io.weft.am.coordinator;

import io.weft.core.control.Tally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A committed checkpoint.
 *
 * @param tally null if its manifest could not be read; the servers will then say why
 */
public record CheckpointRef(String path, @Nullable Tally tally) {
  long step() {
    return tally == null ? 0 : tally.updates();
  }

  List<Long> rowsPerEpoch() {
    return tally == null ? List.of() : tally.rowsPerEpoch();
  }

  long rows() {
    return rowsPerEpoch().stream().mapToLong(Long::longValue).sum();
  }

  long batches() {
    return tally == null ? 0 : tally.cursors().stream().mapToLong(Long::longValue).sum();
  }

  String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
