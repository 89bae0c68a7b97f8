package io.weft.data.cache;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What parsing a whole lane found.
 *
 * @param blockRows the number of rows in each of the lane's blocks; not to be changed
 * @param labels the number of rows in each class; empty for a target without classes
 * @param entries the number of entries in all rows
 * @param highestKey the highest LibSVM index, or -1
 * @param badRows the number of rows that were skipped
 * @param firstBadRow why the first of those was, with its file and line
 */
public record LaneSurvey(
    int[] blockRows,
    Map<String, Long> labels,
    long entries,
    long highestKey,
    long badRows,
    @Nullable String firstBadRow) {}
