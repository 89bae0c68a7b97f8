package io.weft.am.coordinator.program;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.checkpoints.CheckpointDeadline;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Clock;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.am.coordinator.tasks.Container;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskLifecycle;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobType;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobStatus;
import java.util.List;
import java.util.Map;
import org.junit.Test;

/** When a program's upload is overdue. */
public class UploadingTest implements Clock {
  private long now;
  private final CoordinatorContext context =
      new CoordinatorContext(new Settings(Map.of()), new JobType.Program(), this, 1);
  private final EventLog eventLog = new EventLog(context, null);
  private final CheckpointDeadline deadline = new CheckpointDeadline(context, eventLog);
  private final Uploading uploading = new Uploading(context, deadline);

  @Test
  public void aProgramThatSavesNothingIsNeverOverdue() {
    pass(3600, List.of());

    assertThat(deadline.overdue()).isNull();
  }

  @Test
  public void anUploadIsOverdueOnlyOnceItStandsStill() {
    pass(1, List.of(7L));
    uploading.onFolderMade(((Action.MakeFolder) context.takeActions().get(0)).id(), "folder");
    for (int i = 0; i < 10; i++) {
      pass(10, List.of(7L));
      deadline.onBeat();
    }
    assertThat(deadline.overdue()).isNull();

    pass(40, List.of(7L));

    assertThat(deadline.overdue())
        .isEqualTo(new JobStatus.OverdueCheckpoint(140, "the tasks have not finished writing it"));
    assertThat(eventLog.eventsAfter(0))
        .extracting(JobEvent::type)
        .containsExactly(JobEvent.Type.WARNING);
  }

  @Override
  public long awake() {
    return now;
  }

  @Override
  public long wall() {
    return now;
  }

  private void pass(int seconds, List<Long> finishedSteps) {
    RunSpec run = new RunSpec(1, 0, 0, null, 0);
    Task task = new Task(Role.WORKER, 0);
    task.lifecycle =
        new TaskLifecycle.Running(
            new Container("container", "node"),
            0,
            1,
            new TaskState.Program(run, new RunStage.Restoring(), finishedSteps, null));
    for (int second = 0; second < seconds; second++) {
      now += 1000;
      uploading.reconcile(List.of(new RankAssignment(task, 1, run, null)), false);
      deadline.reconcile();
    }
  }
}
