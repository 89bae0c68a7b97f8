package io.weft.ps.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingPosition;
import io.weft.ps.keys.Partitions;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.table.Parameters;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.Test;

/** Where the epochs end, and how the rate falls, in a job of two epochs of four batches. */
public class LaneCursorsTest {
  @Test
  public void anEpochHasEndedOnlyWhenEveryLaneIsAtItsEnd() {
    assertThat(at(true, 0L, 0L).endedEpoch()).isZero();
    assertThat(at(true, 2L, 2L).endedEpoch()).isZero();
    assertThat(at(true, 4L, 3L).endedEpoch()).isZero();
    assertThat(at(true, 5L, 3L).endedEpoch()).isZero();
    assertThat(at(true, 4L, 4L).endedEpoch()).isEqualTo(1);
    assertThat(at(true, 8L, 8L).endedEpoch()).isEqualTo(2);
    assertThat(at(false, 4L, 4L).endedEpoch()).isZero();
  }

  @Test
  public void aLaneAtAnEpochsEndHasEndedUntilTheOthersAreThere() {
    assertThat(at(true, 4L, 3L).hasEnded(0)).isTrue();
    assertThat(at(true, 4L, 3L).hasEnded(1)).isFalse();
    assertThat(at(true, 4L, 4L).hasEnded(0)).isFalse();
    assertThat(at(true, 4L, 5L).hasEnded(0)).isFalse();
    assertThat(at(true, 0L, 1L).hasEnded(0)).isFalse();
    assertThat(at(true, 8L, 8L).hasEnded(0)).isTrue();
  }

  @Test
  public void withoutEarlyStoppingALaneEndsOnlyWithTheJob() {
    assertThat(at(false, 4L, 3L).hasEnded(0)).isFalse();
    assertThat(at(false, 8L, 3L).hasEnded(0)).isTrue();
  }

  @Test
  public void theRateFallsInALineOverAJobThatDoesNotStopEarly() {
    assertThat(rates(at(false, 0L, 0L)))
        .containsExactly(1, 7 / 8.0, 6 / 8.0, 5 / 8.0, 4 / 8.0, 3 / 8.0, 2 / 8.0, 1 / 8.0);
  }

  @Test
  public void theRateAlsoFallsWithinEachEpochOfAJobThatStopsEarly() {
    assertThat(rates(at(true, 0L, 0L)))
        .containsExactly(
            1, 21 / 32.0, 12 / 32.0, 5 / 32.0, 16 / 32.0, 9 / 32.0, 4 / 32.0, 1 / 32.0);
  }

  @Test
  public void aJobThatResumesHasTheSameRates() {
    assertThat(rates(at(true, 5L, 5L)))
        .containsExactly(Arrays.copyOfRange(rates(at(true, 0L, 0L)), 5, 8));
  }

  private static LaneCursors at(boolean stopsEarly, Long... cursors) {
    return new LaneCursors(
        new Schedule(2, 2, 4, 100),
        new TrainingPosition(List.of(cursors), 0, List.of(), List.of()),
        stopsEarly);
  }

  /** The share of the rate that each remaining sync step has. */
  private static double[] rates(LaneCursors cursors) {
    Parameters none = new Parameters(List.of(), Partitions.ALL);
    return LongStream.range(cursors.cursor(0), cursors.schedule.end())
        .mapToDouble(
            batch ->
                cursors.record(List.of(new BatchGradient(0, 2, batch, 1, 0, none))).remaining())
        .toArray();
  }
}
