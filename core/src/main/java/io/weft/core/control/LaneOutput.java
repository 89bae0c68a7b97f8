package io.weft.core.control;

import org.jspecify.annotations.Nullable;

/**
 * One lane's predictions.
 *
 * @param file its name in the folder that the worker was given
 * @param escapedCells those that got an apostrophe, so that no spreadsheet runs them
 */
public record LaneOutput(
    int lane,
    String file,
    long rows,
    long badRows,
    @Nullable String firstBadRow,
    long skippedLines,
    long escapedCells) {}
