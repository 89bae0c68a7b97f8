package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import org.junit.Test;

/** A task has spent its restarts. */
public class RestartsSpentTest {
  private static final String KILLED = " was killed by SIGKILL (exit code 137)";

  private final Plan plan = Plan.of("sync").with(Options.MAX_RESTARTS, 1);

  @Test
  public void theJobGoesOnWithoutAWorker() {
    Job job = Job.training(plan);
    job.crashAndAwait("worker-1");
    Agent agent = job.agent("worker-1");

    job.process("worker-1").crash();

    job.await(() -> !agent.isAlive());
    job.succeeds();
    assertThat(job.status("worker-1").state()).isEqualTo(JobState.FAILED);
    assertThat(job.restarted()).containsExactly("worker-1");
    assertThat(job.messages(JobEvent.Type.RESCALE))
        .contains("worker-1 is not restarted (--max-restarts is 1), which leaves 2 workers.");
  }

  @Test
  public void theJobFailsWithoutItsLastWorker() {
    Job job = Job.training(plan.with(Options.WORKERS, 1));
    String where = job.where("worker-0");
    job.crashAndAwait("worker-0");

    job.process("worker-0").crash();

    assertThat(job.fails().lines())
        .containsExactly(
            where + KILLED + ", its failure number 2 within an hour.",
            "No worker is left: --max-restarts is 1.",
            "The first failure: " + where + KILLED + ".");
  }

  @Test
  public void theJobFailsAtOnceWhenAllWorkersHangTogether() {
    Job job = Job.training(plan.with(Options.MAX_RESTARTS, 0));
    long began = job.world.now();

    for (int i = 0; i < 3; i++) {
      job.faults.freeze(job.process("worker-" + i), 100_000);
    }

    assertThat(job.fails()).contains("No worker is left", "was silent for");
    assertThat(job.world.now() - began).isLessThan(30_000);
  }

  @Test
  public void theJobFailsWithoutAServer() {
    Job job = Job.training(plan);
    String where = job.where("server-1");
    job.crashAndAwait("server-1");

    job.process("server-1").crash(Failure.outOfMemory("heap", Role.SERVER));

    assertThat(job.fails().lines())
        .containsExactly(
            where
                + " ran out of heap, its failure number 2 within an hour. Raise --server-memory, or"
                + " spread the model over more --servers.",
            "The job cannot go on without it: --max-restarts is 1.",
            "The first failure: " + where + KILLED + ".");
    assertThat(job.world.hdfs.checkpoints).isNotEmpty();
  }

  @Test
  public void aFailureIsForgottenAfterAnHour() {
    plan.batchTime = 8000;
    plan.allowance = 7_200_000;
    plan.tick = 500;
    Job job = Job.training(plan.with(Options.CHECKPOINT_EVERY, "1m"));
    job.crashAndAwait("server-1");
    job.pass(3_600_000);

    job.crashAndAwait("server-1");

    job.succeeds();
    assertThat(job.restarted()).containsExactly("server-1", "server-1");
  }
}
