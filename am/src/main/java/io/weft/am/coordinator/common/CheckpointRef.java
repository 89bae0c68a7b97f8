package io.weft.am.coordinator.common;

import io.weft.core.training.EpochScore;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingPosition;
import java.util.List;
import java.util.stream.IntStream;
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

  public List<EpochScore> scores() {
    return position == null ? List.of() : position.scores();
  }

  /** The weighted mean of each epoch's training loss. */
  public List<Double> meanLosses(Schedule schedule) {
    List<Double> sums = position == null ? List.of() : position.lossPerEpoch();
    return IntStream.range(0, sums.size())
        .mapToObj(i -> sums.get(i) / (Math.max(1, rowsPerEpoch().get(i)) * schedule.meanWeight()))
        .toList();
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
