package io.weft.core.task;

import io.weft.core.control.ServerProgress;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingPosition;
import java.util.Collections;
import java.util.List;

/**
 * Notes when a server applies batches, and sums up its progress for each heartbeat. The master
 * measures stalls from the gaps. For the server's thread.
 */
public final class ActivityMeter {
  private final ProgressMonitor clock;
  private boolean everApplied;
  private boolean appliedSinceHeartbeat;
  private long first;
  private long last;
  private long longestGap;
  private long longestGapSinceOrders;

  ActivityMeter(ProgressMonitor clock) {
    this.clock = clock;
  }

  public void onApplied() {
    long now = clock.nowMillis();
    longestGap = appliedSinceHeartbeat ? Math.max(longestGap, now - last) : 0;
    longestGapSinceOrders = everApplied ? Math.max(longestGapSinceOrders, now - last) : 0;
    first = appliedSinceHeartbeat ? first : now;
    last = now;
    everApplied = true;
    appliedSinceHeartbeat = true;
  }

  void onOrders() {
    longestGapSinceOrders = 0;
  }

  /**
   * Returns the progress for a heartbeat. The next call will tell only of the activity after this
   * one.
   */
  ServerProgress take(long generation, TrainingPosition position, Schedule schedule) {
    long now = clock.nowMillis();
    ServerProgress.Activity activity =
        appliedSinceHeartbeat
            ? new ServerProgress.Activity(now - first, now - last, longestGap)
            : null;
    appliedSinceHeartbeat = false;
    List<Long> rows = position.rowsPerEpoch();
    List<Double> loss = position.lossPerEpoch();
    // When training ends early, the cursors jump to the end of the schedule. Count only the epochs
    // that really ran.
    int done = Math.min(schedule.epochOf(Collections.min(position.cursors())), rows.size());
    return new ServerProgress(
        generation,
        position.updates(),
        position.cursors().stream().mapToLong(Long::longValue).sum(),
        rows.stream().mapToLong(Long::longValue).sum(),
        loss.stream().mapToDouble(Double::doubleValue).sum() / schedule.meanWeight(),
        done,
        done == 0 ? null : loss.get(done - 1) / (rows.get(done - 1) * schedule.meanWeight()),
        longestGapSinceOrders,
        activity);
  }
}
