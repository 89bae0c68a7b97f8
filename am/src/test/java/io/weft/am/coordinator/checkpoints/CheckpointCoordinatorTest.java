package io.weft.am.coordinator.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.tasks.ThreeWorkers;
import io.weft.am.coordinator.tasks.WorkerCoupling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** The pauses between tries that fail. */
public class CheckpointCoordinatorTest {
  private final ThreeWorkers job = new ThreeWorkers(WorkerCoupling.LOOSE);
  private final CheckpointCoordinator coordinator =
      new CheckpointCoordinator(job.context, List.of());

  @Test
  public void thePauseDoublesUpToTheInterval() {
    assertThat(pausesBeforeFailing(8, false)).containsExactly(30, 1, 2, 4, 8, 16, 30, 30);
  }

  @Test
  public void theDoublingStartsAfreshOnceSomethingWaits() {
    pausesBeforeFailing(5, false);

    assertThat(pausesBeforeFailing(3, true)).containsExactly(0, 1, 2);
    coordinator.failJobAfter(4);
    assertThat(job.context.failure()).isNull();
    coordinator.failJobAfter(3);
    assertThat(job.context.failure()).isEqualTo("The job's last checkpoint failed 3 times: full");
    assertThat(coordinator.failures()).isEqualTo(8);
  }

  @Test
  public void theFolderOfAnAbandonedTryIsDiscardedWhenItComes() {
    coordinator.begin("the test says so");
    long id = job.take(Action.MakeFolder.class).get(0).id();
    coordinator.abandon("the test says so");

    coordinator.record(new Event.FolderMade(id, "late"));

    assertThat(job.take(Action.Discard.class)).containsExactly(new Action.Discard("late"));
    assertThat(coordinator.isIdle()).isTrue();
  }

  /** In seconds. */
  private List<Integer> pausesBeforeFailing(int tries, boolean urgent) {
    List<Integer> pauses = new ArrayList<>();
    for (int i = 0; i < tries; i++) {
      int seconds = 0;
      coordinator.reconcile(urgent);
      for (; seconds < 100 && !coordinator.mayBegin(Duration.ofSeconds(30)); seconds++) {
        job.now += 1000;
      }
      pauses.add(seconds);
      coordinator.begin("the test says so");
      coordinator.record(
          new Event.StorageFailed(job.take(Action.MakeFolder.class).get(0).id(), "full"));
    }
    return pauses;
  }
}
