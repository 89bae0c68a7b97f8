package io.weft.core.training;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.Test;

/** From rows to batches. */
public class ScheduleTest {
  @Test
  public void stepsAreEvenWhenEachLaneGivesOneRowOrNone() {
    int[] lanes = new int[64];
    Arrays.fill(lanes, 124);
    lanes[0] = 126;
    Schedule schedule = schedule("sync", 32, lanes);

    for (long batch = 0; batch < schedule.batchesPerEpoch(); batch++) {
      long rows = 0;
      for (int lane = 0; lane < lanes.length; lane++) {
        rows += schedule.to(lane, batch, lanes[lane]) - schedule.from(lane, batch, lanes[lane]);
      }
      assertThat(rows).as("step %s", batch).isBetween(62L, 64L);
    }
  }

  @Test
  public void everyRowIsInExactlyOneBatchOfEachEpoch() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int[] lanes = random.ints(1 + random.nextInt(8), 0, 1 << random.nextInt(10)).toArray();
      Schedule schedule =
          schedule(random.nextBoolean() ? "sync" : "async", 1 + random.nextInt(100), lanes);
      for (int lane = 0; lane < lanes.length; lane++) {
        int rows = lanes[lane];
        int[][] seen = new int[3][rows];
        TreeSet<Long> sizes = new TreeSet<>();
        for (long batch = 0; batch < schedule.end(); batch++) {
          sizes.add(schedule.to(lane, batch, rows) - schedule.from(lane, batch, rows));
          for (long row = schedule.from(lane, batch, rows);
              row < schedule.to(lane, batch, rows);
              row++) {
            seen[schedule.epochOf(batch)][(int) row]++;
          }
        }
        assertThat(
                Arrays.stream(seen)
                    .flatMapToInt(Arrays::stream)
                    .filter(times -> times != 1)
                    .count())
            .as("seed %s", seed)
            .isZero();
        assertThat(sizes.last() - sizes.first()).as("seed %s", seed).isLessThanOrEqualTo(1);
      }
    }
  }

  @Test
  public void theBatchSizeIsOfOneLaneInAsyncModeAndOfAllInSync() {
    assertThat(schedule("async", 10, 100, 95, 0).batchesPerEpoch()).isEqualTo(10);
    assertThat(schedule("sync", 10, 100, 95, 0).batchesPerEpoch()).isEqualTo(20);
  }

  @Test
  public void noStepIsEmptyInEveryLane() {
    assertThat(schedule("sync", 1, 5, 4, 5).batchesPerEpoch()).isEqualTo(5);
  }

  @Test
  public void theDefaultBatchIsA256thOfTheRowsFrom32To1024InAsyncModeAndForTheFirstRelease() {
    for (Map<String, String> options :
        List.of(Map.of("weft.mode", "async"), Map.of("weft.features", "0.1.0"))) {
      assertThat(defaultSteps(options, 1, 320)).isEqualTo(10);
      assertThat(defaultSteps(options, 1, 25_600)).isEqualTo(256);
      assertThat(defaultSteps(options, 1, 1_024_000)).isEqualTo(1000);
    }
  }

  @Test
  public void theDefaultBatchGrowsWithTheRows() {
    assertThat(defaultSteps(Map.of(), 1, 320)).isEqualTo(10);
    assertThat(defaultSteps(Map.of(), 1, 25_600)).isEqualTo(256);
    assertThat(defaultSteps(Map.of(), 1, 1_024_000)).isEqualTo(256);
    assertThat(defaultSteps(Map.of(), 1, 100_000_000)).isEqualTo(100_000_000 / 40_000);
  }

  @Test
  public void theDefaultBatchDependsOnNeitherWorkersNorLanes() {
    for (int workers : new int[] {1, 8, 64}) {
      int[] lanes = new int[workers];
      Arrays.fill(lanes, 16_000_000 / workers);
      assertThat(defaultSteps(Map.of("weft.workers", "" + workers), 1, lanes)).isEqualTo(1000);
    }
  }

  @Test
  public void wideRowsBoundTheDefaultBatchButNotBelow1024() {
    assertThat(defaultSteps(Map.of(), 4096, 20_480_000)).isEqualTo(20_480_000 / 2048);
    assertThat(defaultSteps(Map.of(), 1e6, 20_480_000)).isEqualTo(20_480_000 / 1024);
  }

  @Test
  public void aLaneOfBillionsOfRowsEndsAtItsLastRow() {
    Schedule schedule = new Schedule(1, 100, 10_000_000, 10_000_000_001L);
    assertThat(schedule.to(0, schedule.end() - 1, 10_000_000_001L)).isEqualTo(10_000_000_001L);
    assertThat(schedule.epochOf(schedule.end() - 1)).isEqualTo(99);
  }

  private static Schedule schedule(String mode, int batchSize, int... laneRows) {
    return TrainingMethod.GRADIENT.schedule(
        new Settings(
            Map.of("weft.mode", mode, "weft.batch-size", "" + batchSize, "weft.epochs", "3")),
        rowCounts(laneRows),
        1);
  }

  private static long defaultSteps(
      Map<String, String> options, double weightsPerRow, int... laneRows) {
    return TrainingMethod.GRADIENT
        .schedule(new Settings(options), rowCounts(laneRows), weightsPerRow)
        .batchesPerEpoch();
  }

  private static List<LaneRowCounts> rowCounts(int... rows) {
    return IntStream.range(0, rows.length)
        .mapToObj(
            lane ->
                new LaneRowCounts(
                    lane,
                    List.of(rows[lane] / 3, rows[lane] - rows[lane] / 3),
                    List.of(77),
                    rows[lane],
                    0,
                    null,
                    0))
        .toList();
  }
}
