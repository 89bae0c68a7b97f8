package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.util.List;
import org.junit.Test;

/** The number of workers or servers changes. */
public class ResizingTest {
  @Test
  public void aJobStartsWithItsMinimumAndGrowsAsRoomComes() {
    Job job = new Job(Plan.of("sync").with(Options.WORKERS, "1:3"));
    job.world.room = 3;
    job.awaitCheckpoints(1);
    assertThat(job.laneCounts()).containsExactly(6, 0, 0);

    job.world.room = 4;
    job.await(() -> job.laneCounts().equals(List.of(3, 3, 0)));
    job.world.room = 100;
    job.await(() -> job.laneCounts().equals(List.of(2, 2, 2)));

    assertThat(job.world.application().leases).hasSize(5);
    job.succeeds();
    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.RESCALE))
        .containsExactly("worker-1 joined, with 3 lanes.", "worker-2 joined, with 2 lanes.");
  }

  @Test
  public void scalingDownGivesBackOnlyTheSurplus() {
    Job job = Job.training(Plan.of("sync"));
    List<Agent> agents =
        List.of(job.agent("worker-0"), job.agent("worker-1"), job.agent("worker-2"));

    job.faults.scale(2);
    job.pass(1000);

    assertThat(job.laneCounts()).containsExactly(3, 3);
    assertThat(agents).extracting(Program::isAlive).containsExactly(true, true, false);
    job.succeeds();
    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.RESCALE))
        .containsExactly(
            "Scaling to 2 workers.",
            "The lanes of worker-2 moved; training goes on with 2 workers.");
  }

  @Test
  public void aStoppedJobResumesOnAnotherNumberOfServers() {
    Job job = Job.training(Plan.of("sync"));
    long step = job.world.status().step();

    job.faults.stop();

    Summary stopped = job.world.runToEnd();
    StoredCheckpoint last = job.world.hdfs.newest();
    assertThat(last.position.updates()).isGreaterThanOrEqualTo(step);
    assertThat(stopped.state()).isEqualTo(JobState.STOPPED);
    assertThat(stopped.diagnostics())
        .isEqualTo(
            "Stopped at step %s. Submit the same command to go on."
                .formatted(last.position.updates()));
    job.world.plan.with(Options.SERVERS, 3).with(Options.WORKERS, 4);
    job.world.submit();
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.RESTORE))
        .containsExactly(
            "Resumed from step %s, in %s.".formatted(last.position.updates(), last.path));
  }

  /** A new owner's first request may hold batches that are applied beside some that are not. */
  @Test
  public void aQuorumDoesNotWaitForLanesWhoseOwnerWaitsForIt() {
    for (int moment = 0; moment < 300; moment += 20) {
      Job job =
          new Job(
              new Plan(Workload.even("sync", 0.95, 6, 10, 3))
                  .with(Options.WORKERS, 3)
                  .with(Options.SERVERS, 2));
      job.await(() -> job.world.status().step() > 3);
      job.pass(moment);
      job.worker("worker-2").stall(1000);
      job.pass(500);

      job.faults.scale(2);

      job.succeeds();
      assertThat(job.world.now()).isLessThan(17_000);
    }
  }
}
