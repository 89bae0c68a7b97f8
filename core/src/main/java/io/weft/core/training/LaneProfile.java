package io.weft.core.training;

import java.util.List;
import java.util.Map;

/**
 * What one lane's training rows hold.
 *
 * @param labels the rows of each class
 * @param label the moments of a regression's labels
 * @param features one more than the highest LibSVM index, or a table's number of features
 * @param columns for each of a table's features, the moments of its numbers
 * @param categories for each of a table's features, its categories, if the job numbers them
 */
public record LaneProfile(
    int lane,
    long rows,
    long entries,
    Map<String, Long> labels,
    RunningMoments label,
    long features,
    List<RunningMoments> columns,
    List<List<String>> categories) {}
