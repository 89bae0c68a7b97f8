package io.weft.data.cache;

import io.weft.data.format.BadRowCounter;
import org.jspecify.annotations.Nullable;

/**
 * A block of parsed rows: where the cache keeps it, and what is known without opening it.
 *
 * @param classRows the number of rows for each id of {@link io.weft.data.schema.Labels}, and {@code
 *     classWeights} their weight
 * @param hasValues whether any LibSVM value is not 1
 */
record Block(
    ParsedCache.Location place,
    int rows,
    int[] classRows,
    double[] classWeights,
    double weight,
    boolean hasValues,
    long entries,
    long highestKey,
    int badRows,
    BadRowCounter.@Nullable Skipped firstBadRow) {}
