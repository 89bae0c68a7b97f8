package io.weft.simulation.job.builtin;

import io.weft.core.training.LaneRowCounts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A generated input, in which each row has an id of its own.
 *
 * @param laneRows for each lane, its training rows
 * @param validationRows in each lane that is not empty
 */
public record Dataset(List<Integer> laneRows, int validationRows) {
  /** No row's id is below this, which leaves those keys to features that rows share. */
  private static final int FIRST_ID = 5;

  private static final int MOST_LANES = 16;

  /** Equal lanes. */
  public static Dataset even(int lanes, int rows) {
    return new Dataset(Collections.nCopies(lanes, rows), 2);
  }

  /** Up to eight lanes of a few rows. Some are empty, but never all. */
  public static Dataset draw(Random random) {
    int lanes = 1 + random.nextInt(8);
    List<Integer> rows = new ArrayList<>();
    for (int lane = 0; lane < lanes; lane++) {
      rows.add(random.nextInt(6) == 0 ? 0 : 2 + random.nextInt(5));
    }
    rows.set(random.nextInt(lanes), 6);
    return new Dataset(List.copyOf(rows), random.nextInt(3));
  }

  public int lanes() {
    return laneRows.size();
  }

  public long rows() {
    return laneRows.stream().mapToLong(Integer::longValue).sum();
  }

  public LaneRowCounts rowCounts(int lane) {
    int rows = laneRows.get(lane);
    return new LaneRowCounts(
        lane, List.of(rows), List.of(rows == 0 ? 0 : validationRows), rows, 0, null, 0);
  }

  public List<LaneRowCounts> rowCounts() {
    return IntStream.range(0, lanes()).mapToObj(this::rowCounts).toList();
  }

  /** The id of the row at a place in an epoch's order. */
  public long idAt(int lane, int epoch, long place) {
    return FIRST_ID + (place + epoch) % laneRows.get(lane) * MOST_LANES + lane;
  }

  /** A lane's rows, in the order of the input. */
  public List<Long> ids(int lane) {
    return LongStream.range(0, laneRows.get(lane)).mapToObj(place -> idAt(lane, 0, place)).toList();
  }

  /** Every row, lane after lane. */
  public List<Long> ids() {
    return IntStream.range(0, lanes()).mapToObj(this::ids).flatMap(List::stream).toList();
  }
}
