package io.weft.am.coordinator.program;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.tasks.ThreeWorkers;
import io.weft.am.coordinator.tasks.WorkerCoupling;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.Test;

/** How a program's finished steps become checkpoints, and when one is overdue. */
public class ProgramCheckpointsTest {
  private final ThreeWorkers job = new ThreeWorkers(WorkerCoupling.COLLECTIVE);
  private final CheckpointCoordinator coordinator =
      new CheckpointCoordinator(job.context, List.of());
  private final ProgramCheckpoints checkpoints = new ProgramCheckpoints(job.context, coordinator);
  private final RankAssignment.Run rank =
      checkpoints.newRun(job.run(0, new TaskState.NoRun()), 0, 0);
  private final RankGroup group = new RankGroup(List.of(rank), null);

  @Test
  public void aProgramThatSavesNothingIsNeverOverdue() {
    report(List.of(), null);
    pass(3600);

    assertThat(coordinator.overdue()).isNull();
  }

  @Test
  public void anUploadIsOverdueOnlyOnceItStandsStill() {
    beginToWrite(7);
    for (int i = 0; i < 10; i++) {
      pass(10);
      coordinator.onWriterProgress();
    }
    assertThat(coordinator.overdue()).isNull();

    pass(40);

    assertThat(coordinator.overdue())
        .isEqualTo(new JobStatus.OverdueCheckpoint(140, "the tasks have not finished writing it"));
    assertThat(job.context.events().after(0))
        .extracting(JobEvent::type)
        .containsExactly(JobEvent.Type.WARNING);
  }

  @Test
  public void aStepIsCommittedWithNoTrainingPosition() {
    long id = beginToWrite(7);
    report(List.of(7L), new TaskState.Transferred(id, List.of(), List.of(), null));
    pass(1);

    assertThat(job.take(Action.Commit.class))
        .containsExactly(
            new Action.Commit(id, "folder", 7, null, List.of(), null, List.of(), null));
    assertThat(checkpoints.isSettled()).isFalse();

    coordinator.record(new Event.Committed(id, new CheckpointRef("checkpoint", 7, null)));
    pass(1);

    assertThat(checkpoints.savedStep()).isEqualTo(7);
    assertThat(checkpoints.isSettled()).isTrue();
  }

  private long beginToWrite(long step) {
    report(List.of(step), null);
    pass(1);
    long id = job.take(Action.MakeFolder.class).get(0).id();
    coordinator.record(new Event.FolderMade(id, "folder"));
    return id;
  }

  private void report(List<Long> finishedSteps, TaskState.@Nullable Transferred transferred) {
    job.run(
        0,
        new TaskState.Program(rank.spec(), new RunStage.Restoring(), finishedSteps, transferred));
  }

  private void pass(int seconds) {
    for (int second = 0; second < seconds; second++) {
      job.now += 1000;
      checkpoints.reconcile(group, false);
      coordinator.warnIfOverdue();
    }
  }
}
