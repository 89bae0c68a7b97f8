package io.weft.core.training;

import io.weft.core.features.Packed;
import java.util.List;

/**
 * One lane's validation, in sums that add up over lanes. All but {@code rows} are weighted.
 *
 * @param loss the log loss for classes; otherwise the squared error or distance
 * @param bins for a binary target, the rows by score in rising order: of each narrow range, its
 *     index and the weights of its positive and its negative rows
 * @param labels the weight of each class; for a regression, the sums of the labels and of their
 *     squares
 */
public record LaneScores(
    int lane,
    long rows,
    double weight,
    double loss,
    double correct,
    Packed bins,
    List<Double> labels) {}
