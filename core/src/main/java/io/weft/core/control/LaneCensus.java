package io.weft.core.control;

import java.util.List;

/**
 * The rows in each block of one lane. With these a batch's number gives its place in the lane.
 *
 * @param negativeLabels how this lane spells the negative class of a binary target: 0, -1 or both
 */
public record LaneCensus(
    int lane, List<Integer> training, List<Integer> validation, List<Integer> negativeLabels) {

  public long trainingRows() {
    return training.stream().mapToLong(Integer::longValue).sum();
  }

  public long validationRows() {
    return validation.stream().mapToLong(Integer::longValue).sum();
  }
}
