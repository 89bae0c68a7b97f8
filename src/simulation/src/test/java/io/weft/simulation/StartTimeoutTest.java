package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import org.junit.Test;

/** The job lacks tasks that it cannot run without. */
public class StartTimeoutTest {
  private static final String ADVICE =
      " Ask for less, allow fewer with --workers MIN:MAX, or use a queue with room.";

  @Test
  public void aGangThatNeverComesFailsTheJobAndSaysWhatItGot() {
    Job job =
        new Job(
            new Plan(Workload.even("sync", 1, 8, 4, 2))
                .with(Options.WORKERS, 8)
                .with(Options.START_TIMEOUT, "1m"));
    job.world.room = 4;
    job.pass(30_000);
    assertThat(job.world.status().state()).isEqualTo(JobState.WAITING);
    assertThat(job.world.status().activity())
        .isEqualTo("waiting for tasks: got 3 of 8 workers and 1 of 1 server");

    assertThat(job.fails())
        .isEqualTo(
            "The job waited 60 s (--start-timeout) and got 3 of 8 workers and 1 of 1 server."
                + ADVICE);
    assertThat(job.world.now()).isBetween(60_000L, 63_000L);
  }

  @Test
  public void withNoWorkerLeftItHoldsItsServersAndThenFailsWithTheCheckpointIntact() {
    Job job =
        Job.training(Plan.of("sync").with(Options.WORKERS, 1).with(Options.START_TIMEOUT, "1m"));
    String where = job.where("worker-0");
    TaskProgram server = job.process("server-0");
    job.world.room = 2;

    job.faults.killContainer(job.agent("worker-0"));

    job.pass(59_000);
    assertThat(job.world.status().state()).isEqualTo(JobState.RECOVERING);
    assertThat(server.isAlive()).isTrue();
    assertThat(job.fails().lines())
        .containsExactly(
            "The job waited 60 s (--start-timeout) and got 0 of 1 worker and 2 of 2 servers."
                + ADVICE,
            "The first failure: "
                + where
                + " lost its container, which was killed by SIGKILL (exit code 137).");

    StoredCheckpoint last = job.world.hdfs.newest();
    job.world.room = 3;
    job.world.submit();
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.RESTORE))
        .containsExactly(
            "Resumed from step %s, in %s.".formatted(last.position.updates(), last.path));
  }

  @Test
  public void aWorkerThatComesInTimeGoesOnWhereTheLastLeftOff() {
    Job job =
        Job.training(Plan.of("sync").with(Options.WORKERS, 1).with(Options.START_TIMEOUT, "1m"));
    job.faults.crowd(2, 50_000);

    job.faults.killContainer(job.agent("worker-0"));

    job.succeeds();
    assertThat(job.restarted()).containsExactly("worker-0");
    assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
  }
}
