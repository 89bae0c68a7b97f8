package io.weft.data.cache;

import io.weft.core.features.LaneProfile;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What parsing a whole lane found.
 *
 * @param blockRows the number of rows in each of the lane's blocks; not to be changed
 * @param labels the rows of each class; empty for a target without classes
 * @param entries the number of entries in all rows
 * @param highestKey the highest LibSVM index, or -1
 * @param weight the sum of the rows' weights
 * @param hasValues whether any LibSVM value is not 1
 * @param skippedLines the comments and other lines of a table that are no rows
 * @param badRows the number of rows that were skipped
 * @param firstBadRow why the first of those was, with its file and line
 */
public record LaneSurvey(
    int[] blockRows,
    Map<String, LaneProfile.ClassCount> labels,
    long entries,
    long highestKey,
    double weight,
    boolean hasValues,
    long skippedLines,
    long badRows,
    @Nullable String firstBadRow) {
  public static final LaneSurvey EMPTY =
      new LaneSurvey(new int[0], Map.of(), 0, -1, 0, false, 0, 0, null);
}
