package io.weft.am.coordinator.common;

import io.weft.core.training.TrainingPosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A committed checkpoint.
 *
 * @param position null for a user's program, and if the manifest could not be read. Whoever loads
 *     such a checkpoint then reports the damage.
 */
public record CheckpointRef(String path, long step, @Nullable TrainingPosition position) {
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
