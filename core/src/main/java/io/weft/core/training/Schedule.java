package io.weft.core.training;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.weft.core.settings.Mode;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.math.RoundingMode;
import java.util.Collection;

/**
 * How the rows are cut into batches. Every lane has the same number of batches in an epoch and
 * spreads its rows evenly over them, so a cursor is just a count of batches, and no short last
 * batch jolts the model.
 *
 * @param rows in one epoch
 */
public record Schedule(int lanes, int epochs, long batchesPerEpoch, long rows) {
  /** The schedule of a job that follows a gradient. */
  static Schedule inBatches(Settings settings, Collection<LaneRowCounts> lanes) {
    long rows = rowsIn(lanes);
    long longest = lanes.stream().mapToLong(LaneRowCounts::trainingRows).max().orElse(0);
    long batchSize =
        settings
            .find(Options.BATCH_SIZE)
            .map(Integer::longValue)
            .orElse(Longs.constrainToRange(rows / 256, 32, 1024));
    long perUpdate = settings.get(Options.MODE) == Mode.SYNC ? rows : longest;
    // With more batches than the longest lane has rows, some batches would be empty in every lane.
    long batches = Math.min(longest, LongMath.divide(perUpdate, batchSize, RoundingMode.CEILING));
    return new Schedule(lanes.size(), settings.get(Options.EPOCHS), Math.max(1, batches), rows);
  }

  static long rowsIn(Collection<LaneRowCounts> lanes) {
    return lanes.stream().mapToLong(LaneRowCounts::trainingRows).sum();
  }

  /** The cursor of a lane that has ended. */
  public long end() {
    return epochs * batchesPerEpoch;
  }

  /** The epoch of a batch, from 0. */
  public int epochOf(long batch) {
    return (int) (batch / batchesPerEpoch);
  }

  /** The first row of a batch, in its epoch's order of a lane with {@code laneRows} rows. */
  public long from(long batch, long laneRows) {
    return Math.multiplyExact(batch % batchesPerEpoch, laneRows) / batchesPerEpoch;
  }

  /** One past the last row of a batch. */
  public long to(long batch, long laneRows) {
    return Math.multiplyExact(batch % batchesPerEpoch + 1, laneRows) / batchesPerEpoch;
  }
}
