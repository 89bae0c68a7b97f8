package io.weft.core.training;

import io.weft.core.features.Packed;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One lane's validation, in sums that add up over lanes. All but {@code rows} are weighted.
 *
 * @param loss the log loss for classes; otherwise the squared error or distance
 * @param bins for a binary target, a {@link ScoreHistogram}
 * @param labels the weight of each class; for a regression, the sums of the labels and of their
 *     squares
 * @param absoluteError of a regression
 * @param confusion for several classes, the weight of each true class and each predicted one, row
 *     by row. Empty if there are too many classes
 */
public record LaneScores(
    int lane,
    long rows,
    double weight,
    double loss,
    double correct,
    Packed bins,
    List<Double> labels,
    double absoluteError,
    Packed confusion,
    @Nullable GroupScores groups) {}
