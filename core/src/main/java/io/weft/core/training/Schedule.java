package io.weft.core.training;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.weft.core.settings.Features;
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
 * @param weight of those rows together
 * @param staggered whether the lanes have their larger batches at different steps, so that all
 *     steps have about as many rows even if a lane gives each only one or none
 */
public record Schedule(
    int lanes, int epochs, long batchesPerEpoch, long rows, double weight, boolean staggered) {
  /** A default batch pulls at most about so many weights, unless a small one already does. */
  private static final double MOST_WEIGHTS = 8 << 20;

  /** The schedule of rows that each weigh 1. */
  public Schedule(int lanes, int epochs, long batchesPerEpoch, long rows) {
    this(lanes, epochs, batchesPerEpoch, rows, (double) rows, true);
  }

  /** The schedule of a job that follows a gradient. */
  static Schedule inBatches(
      Settings settings, Collection<LaneRowCounts> lanes, double weightsPerRow) {
    long rows = rowsIn(lanes);
    long longest = lanes.stream().mapToLong(LaneRowCounts::trainingRows).max().orElse(0);
    long batchSize =
        settings
            .find(Options.BATCH_SIZE)
            .map(Integer::longValue)
            .orElse(defaultBatch(settings, rows, weightsPerRow));
    long perUpdate = settings.get(Options.MODE) == Mode.SYNC ? rows : longest;
    // With more batches than the longest lane has rows, some batches would be empty in every lane.
    long batches = Math.min(longest, LongMath.divide(perUpdate, batchSize, RoundingMode.CEILING));
    return of(settings, lanes, Math.max(1, batches));
  }

  static Schedule of(Settings settings, Collection<LaneRowCounts> lanes, long batches) {
    double weight = lanes.stream().mapToDouble(LaneRowCounts::weight).sum();
    // A job of release 0.1.0 goes on with the batches that its cursors count.
    boolean staggered = settings.get(Options.FEATURES) != Features.FIRST_RELEASE;
    return new Schedule(
        lanes.size(), settings.get(Options.EPOCHS), batches, rowsIn(lanes), weight, staggered);
  }

  /**
   * An epoch has 256 steps, up to a million rows. Beyond that the steps and their size both grow
   * with the square root of the rows. In async mode a batch is one lane's, and stays small.
   */
  private static long defaultBatch(Settings settings, long rows, double weightsPerRow) {
    long small = Longs.constrainToRange(rows / 256, 32, 1024);
    if (settings.get(Options.MODE) == Mode.ASYNC
        || settings.get(Options.FEATURES) == Features.FIRST_RELEASE) {
      return small;
    }
    double most = Math.min(4 * Math.sqrt((double) rows), MOST_WEIGHTS / weightsPerRow);
    return Math.max(small, Math.min(rows / 256, (long) most));
  }

  /** The same, ending after so many epochs. */
  public Schedule upTo(int lastEpoch) {
    return new Schedule(lanes, lastEpoch, batchesPerEpoch, rows, weight, staggered);
  }

  /** The mean weight of a row, or 1 if no row has any. */
  public double meanWeight() {
    return weight > 0 ? weight / rows : 1;
  }

  private static long rowsIn(Collection<LaneRowCounts> lanes) {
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
  public long from(int lane, long batch, long laneRows) {
    return rowsBefore(lane, batch % batchesPerEpoch, laneRows);
  }

  /** One past the last row of a batch. */
  public long to(int lane, long batch, long laneRows) {
    return rowsBefore(lane, batch % batchesPerEpoch + 1, laneRows);
  }

  private long rowsBefore(int lane, long batchInEpoch, long laneRows) {
    long offset = staggered ? lane * batchesPerEpoch / lanes : 0;
    return (Math.multiplyExact(batchInEpoch, laneRows) + offset) / batchesPerEpoch;
  }

  /**
   * The mean number of rows in an update: one lane's batch in async mode, and otherwise all lanes'.
   */
  public double rowsPerUpdate(Mode mode) {
    return rows / ((double) batchesPerEpoch * (mode == Mode.ASYNC ? lanes : 1));
  }
}
