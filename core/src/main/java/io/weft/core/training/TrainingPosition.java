package io.weft.core.training;

import static java.util.Objects.requireNonNullElse;

import java.util.List;

/**
 * All that a server has applied. It is stored in each checkpoint, so its components' names are part
 * of that format.
 *
 * @param cursors for each lane, the number of its next batch
 * @param lossPerEpoch the summed training loss of each epoch that has begun
 * @param scores in a job that stops early, those of the epochs that have been judged
 */
public record TrainingPosition(
    List<Long> cursors,
    long updates,
    List<Long> rowsPerEpoch,
    List<Double> lossPerEpoch,
    List<EpochScore> scores) {
  /** A checkpoint of release 0.1.0 has no scores, which are then read as null. */
  public TrainingPosition {
    scores = requireNonNullElse(scores, List.of());
  }

  public TrainingPosition(
      List<Long> cursors, long updates, List<Long> rowsPerEpoch, List<Double> lossPerEpoch) {
    this(cursors, updates, rowsPerEpoch, lossPerEpoch, List.of());
  }

  public TrainingPosition with(List<EpochScore> judged) {
    return new TrainingPosition(cursors, updates, rowsPerEpoch, lossPerEpoch, judged);
  }

  /** Whether every lane has applied exactly so many batches. */
  public boolean isAt(long cursor) {
    return cursors.stream().allMatch(each -> each == cursor);
  }
}
