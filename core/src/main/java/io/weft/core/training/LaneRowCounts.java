package io.weft.core.training;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows in each block of one lane. With these a batch's number gives its place in the lane.
 *
 * @param weight the sum of the training rows' weights
 * @param badRows those that were skipped, in training and validation together
 * @param skippedLines likewise, the comments and other lines of a table that are no rows
 */
public record LaneRowCounts(
    int lane,
    List<Integer> training,
    List<Integer> validation,
    double weight,
    long badRows,
    @Nullable String firstBadRow,
    long skippedLines) {

  public static List<Integer> numbers(List<LaneRowCounts> lanes) {
    return lanes.stream().map(LaneRowCounts::lane).toList();
  }

  public long trainingRows() {
    return training.stream().mapToLong(Integer::longValue).sum();
  }

  public long validationRows() {
    return validation.stream().mapToLong(Integer::longValue).sum();
  }
}
