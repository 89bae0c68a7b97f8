package io.weft.core.training;

import java.util.List;

/**
 * One lane's validation, in sums that add up over lanes. All but {@code rows} are weighted.
 *
 * @param loss the log loss for classes; otherwise the squared error or distance
 * @param bins for a binary target, the rows by score, in rising order; otherwise empty
 */
public record LaneScores(
    int lane, long rows, double weight, double loss, double correct, List<Bin> bins) {

  /** The rows whose scores fall in one narrow range. */
  public record Bin(int index, double positive, double negative) {}
}
