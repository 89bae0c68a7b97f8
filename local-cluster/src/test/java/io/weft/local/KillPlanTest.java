package io.weft.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.JobStatus.CheckpointStatus;
import io.weft.core.status.JobStatus.TaskStatus;
import io.weft.local.KillPlan.Victim;
import java.util.List;
import java.util.Map;
import org.junit.Test;

public class KillPlanTest {
  @Test
  public void killsTheServerOnlyOnceTheWorkerIsBackAndTrainingHasMovedOn() {
    KillPlan plan = new KillPlan();
    Victim worker = new Victim(KillPlan.WORKER, 10);
    Victim server = new Victim(KillPlan.SERVER, 20);

    assertThat(plan.onStatus(status(1, null, 10))).isEmpty();
    CheckpointStatus saved = new CheckpointStatus(1, "path");
    assertThat(plan.onStatus(status(2, saved, 10))).contains(worker);
    plan.onKilled(worker);
    assertThat(plan.onStatus(status(3, saved, 10))).isEmpty();
    assertThat(plan.onStatus(status(4, saved, 11))).isEmpty();
    assertThat(plan.onStatus(status(4, saved, 11))).isEmpty();
    assertThat(plan.onStatus(status(5, saved, 11))).contains(server);
    assertThat(plan.shortfall()).isPresent();
    plan.onKilled(server);
    assertThat(plan.onStatus(status(6, saved, 11))).isEmpty();
    assertThat(plan.shortfall()).isEmpty();
  }

  private static JobStatus status(long step, CheckpointStatus checkpoint, long workerPid) {
    List<TaskStatus> tasks = List.of(task(KillPlan.WORKER, workerPid), task(KillPlan.SERVER, 20));
    return new JobStatus(
        "app",
        JobState.RUNNING,
        "",
        "",
        List.of(),
        0,
        1,
        1,
        step,
        0,
        null,
        Map.of(),
        checkpoint,
        null,
        tasks,
        null);
  }

  private static TaskStatus task(String name, long pid) {
    return new TaskStatus(
        name, JobState.RUNNING, "", "", 1L, pid, List.of(), List.of(), 0, 0, List.of());
  }
}
