package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import java.util.List;
import org.junit.Test;

/** A worker is slow. */
public class SlowWorkerTest {
  @Test
  public void itShedsLanesInAsyncMode() {
    assertSheds("async");
  }

  @Test
  public void itShedsLanesInSyncMode() {
    assertSheds("sync");
  }

  @Test
  public void aLittleSlownessMovesNothing() {
    Job job = Job.training(Plan.of("sync"));

    job.faults.slowDown(job.worker("worker-1"), 4, 3000);

    job.succeeds();
    assertThat(job.messages(JobEvent.Type.RESCALE)).isEmpty();
  }

  private static void assertSheds(String mode) {
    Job job = Job.training(Plan.of(mode));

    job.faults.slowDown(job.worker("worker-1"), 4, 60_000);

    assertThat(job.await(() -> job.laneCounts().equals(List.of(3, 1, 2)))).isLessThan(12_500);
    job.succeeds();
    assertThat(job.restarted()).isEmpty();
    // The first verdict may come from a window in which the worker was slow only part of the time.
    assertThat(job.messages(JobEvent.Type.RESCALE))
        .hasSizeBetween(1, 2)
        .allMatch(
            line ->
                line.matches(
                    "worker-1 runs at [2-4]\\d% of the others' speed, and keeps (1 lane|0"
                        + " lanes)\\."));
  }
}
