package io.weft.core.control;

import org.jspecify.annotations.Nullable;

/**
 * A server's progress in brief.
 *
 * @param batches the sum of the lanes' cursors
 * @param rows those applied, over all epochs
 * @param lossSum the training loss of those rows, over the mean weight of a row
 * @param epochsDone the epochs that every lane has ended
 * @param loss the weighted mean of the training loss in the last of them
 * @param longestGapSinceOrders in milliseconds; it tells a new master how its absence was felt
 * @param activity null if nothing was applied since the last heartbeat
 */
public record ServerProgress(
    long generation,
    long updates,
    long batches,
    long rows,
    double lossSum,
    int epochsDone,
    @Nullable Double loss,
    long longestGapSinceOrders,
    @Nullable Activity activity) {

  /** When batches were applied since the last heartbeat, in milliseconds before this one. */
  public record Activity(long firstAgo, long lastAgo, long longestGap) {}
}
