package io.weft.am.coordinator.common;

import io.weft.core.training.TrainingPosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A committed checkpoint.
 *
 * @param tally null if its manifest could not be read; the servers will then say why
 */
public record CheckpointRef(String path, @Nullable TrainingPosition position) {
  public long step() {
    return position == null ? 0 : position.updates();
  }

  public List<Long> rowsPerEpoch() {
    return position == null ? List.of() : position.rowsPerEpoch();
  }

  public long rows() {
    return rowsPerEpoch().stream().mapToLong(Long::longValue).sum();
  }

  public long batches() {
    return position == null ? 0 : position.cursors().stream().mapToLong(Long::longValue).sum();
  }

  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
