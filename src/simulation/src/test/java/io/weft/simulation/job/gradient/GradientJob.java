package io.weft.simulation.job.gradient;

import io.weft.core.settings.Settings;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingMethod;
import io.weft.data.schema.Rows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The input and the settings that shape the model: all that a sync job's answer may depend on.
 *
 * @param laneRows for each lane, its training rows
 * @param validationRows in each lane that is not empty
 */
public record GradientJob(
    String mode,
    double quorum,
    String optimizer,
    int epochs,
    int batchSize,
    List<Integer> laneRows,
    int validationRows) {
  /** Keys below this are features that rows share. */
  private static final int FIRST_ROW_KEY = 5;

  private static final int MOST_LANES = 16;

  /** Equal lanes, with one row in each lane's batch. */
  public static GradientJob even(String mode, double quorum, int lanes, int rows, int epochs) {
    return new GradientJob(
        mode,
        quorum,
        "adagrad",
        epochs,
        mode.equals("sync") ? lanes : 1,
        Collections.nCopies(lanes, rows),
        2);
  }

  public static GradientJob draw(Random random) {
    int lanes = 1 + random.nextInt(8);
    List<Integer> rows = new ArrayList<>();
    for (int lane = 0; lane < lanes; lane++) {
      rows.add(random.nextInt(6) == 0 ? 0 : 2 + random.nextInt(5));
    }
    rows.set(random.nextInt(lanes), 6);
    int kind = random.nextInt(3);
    return new GradientJob(
        kind == 0 ? "async" : "sync",
        kind == 2 ? List.of(0.6, 0.6, 0.1, 0.5, 0.95).get(random.nextInt(5)) : 1,
        List.of("sgd", "adagrad", "ftrl", "adam").get(random.nextInt(4)),
        2 + random.nextInt(3),
        (1 + random.nextInt(2)) * (kind == 0 ? 1 : lanes),
        List.copyOf(rows),
        random.nextInt(3));
  }

  public int lanes() {
    return laneRows.size();
  }

  long rows() {
    return laneRows.stream().mapToLong(Integer::longValue).sum();
  }

  boolean isRepeatable() {
    return mode.equals("sync") && quorum == 1;
  }

  public Schedule schedule(Settings settings) {
    return Schedule.of(
        settings,
        TrainingMethod.GRADIENT,
        IntStream.range(0, lanes()).mapToObj(this::rowCounts).toList());
  }

  public LaneRowCounts rowCounts(int lane) {
    int rows = laneRows.get(lane);
    return new LaneRowCounts(lane, List.of(rows), List.of(rows == 0 ? 0 : validationRows), 0, null);
  }

  /** The key of the row at a place in an epoch's order. */
  long keyAt(int lane, int epoch, long place) {
    return FIRST_ROW_KEY + (place + epoch) % laneRows.get(lane) * MOST_LANES + lane;
  }

  public void read(int lane, int epoch, long from, long to, Rows into) {
    into.clear();
    for (long place = from; place < to; place++) {
      addRow(keyAt(lane, epoch, place), into);
    }
  }

  private static void addRow(long key, Rows into) {
    into.addEntry(key, 1);
    into.addEntry(key % 2, 0.3f + key % 7 / 9f);
    into.addEntry(2 + key % 3, key % 11 / 13f - 0.4f);
    into.endRow(key % 5 / 3f - 0.6f, 1);
  }
}
