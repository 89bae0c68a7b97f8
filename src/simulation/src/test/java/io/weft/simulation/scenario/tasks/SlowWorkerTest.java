package io.weft.simulation.scenario.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import io.weft.simulation.scenario.Scenario;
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
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));

    scenario.faults.slowDown(scenario.worker("worker-1"), 4, 3000);

    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.RESCALE)).isEmpty();
  }

  private static void assertSheds(String mode) {
    Scenario scenario = Scenario.training(Scenario.gradient(mode));

    scenario.faults.slowDown(scenario.worker("worker-1"), 4, 60_000);

    assertThat(scenario.await(() -> scenario.laneCounts().equals(List.of(3, 1, 2))))
        .isLessThan(12_500);
    scenario.succeeds();
    assertThat(scenario.restarted()).isEmpty();
    // The first verdict may come from a window in which the worker was slow only part of the time.
    assertThat(scenario.messages(JobEvent.Type.RESCALE))
        .hasSizeBetween(1, 2)
        .allMatch(
            line ->
                line.matches(
                    "worker-1 runs at [2-4]\\d% of the others' speed, and keeps (1 lane|0"
                        + " lanes)\\."));
  }
}
