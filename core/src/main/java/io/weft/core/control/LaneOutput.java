package io.weft.core.control;

import org.jspecify.annotations.Nullable;

/**
 * One lane's predictions.
 *
 * @param file its name in the folder that the worker was given
 */
public record LaneOutput(
    int lane,
    String file,
    long rows,
    long badRows,
    @Nullable String firstBadRow,
    long skippedLines) {}
