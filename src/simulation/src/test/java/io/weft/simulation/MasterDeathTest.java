package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.weft.am.coordinator.JobOutcome;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.util.List;
import org.junit.Test;

/** The ApplicationMaster dies. */
public class MasterDeathTest {
  @Test
  public void trainingGoesOnAndNothingRestartsOrMoves() {
    Job job = Job.training(Plan.of("sync"));
    List<Integer> lanes = job.status("worker-1").lanes();
    WorkerProgram worker = job.worker("worker-1");
    int batches = worker.batches();

    job.faults.killMaster(job.master());

    long absence = job.await(() -> job.world.status().state() == JobState.RUNNING);
    assertThat(worker.batches() - batches).isGreaterThanOrEqualTo((int) absence / 150);
    assertThat(job.status("worker-1").lanes()).isEqualTo(lanes);
    Summary summary = job.succeeds();
    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.MASTER))
        .containsExactly(
            "Master 2 took over on %s, with 5 containers.".formatted(job.master().node.name));
    assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
    assertThat(summary.recoveries())
        .extracting(Summary.Recovery::task, Summary.Recovery::cause)
        .containsExactly(tuple("master", "was replaced"));
  }

  @Test
  public void workersThatWaitedLongForALostServerAreNotBlamed() {
    Plan plan = Plan.of("async");
    plan.expiry = 600_000;
    plan.allowance = 1_500_000;
    Job job = Job.training(plan);
    job.faults.killNode(job.master().node, 0);
    job.pass(5000);
    job.faults.killNode(job.agent("server-1").node, 0);

    job.succeeds();

    assertThat(job.messages(JobEvent.Type.FAILURE))
        .isNotEmpty()
        .noneMatch(message -> message.contains("no progress"));
  }

  @Test
  public void containersThatYarnHandsOverLateAreKept() {
    Plan plan = Plan.of("sync");
    plan.keepsLate = true;
    Job job = Job.training(plan);

    job.faults.killMaster(job.master());

    job.succeeds();
    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void budgetsAndHistoryCarryOver() {
    Job job = Job.training(Plan.of("sync").with(Options.MAX_RESTARTS, 1));
    String failure = job.where("server-0") + " was killed by SIGKILL (exit code 137)";
    job.crashAndAwait("server-0");
    job.pass(1000);
    List<JobEvent> history = job.master().coordinator().eventsAfter(0);

    job.faults.killMaster(job.master());

    job.await(() -> job.world.status().state() == JobState.RUNNING);
    assertThat(job.master().coordinator().eventsAfter(0))
        .startsWith(history.toArray(JobEvent[]::new));
    assertThat(job.status("server-0").restarts()).isEqualTo(1);
    job.process("server-0").crash();
    assertThat(job.fails().lines())
        .containsExactly(
            failure + ", its failure number 2 within an hour.",
            "The job cannot go on without it: --max-restarts is 1.",
            "The first failure: " + failure + ".");
  }

  @Test
  public void aTaskThatDiedMeanwhileIsRestartedAndChargedOnce() {
    Job job = Job.training(Plan.of("sync").with(Options.MAX_RESTARTS, 1));
    TaskProgram worker = job.process("worker-0");

    job.faults.killMaster(job.master());
    worker.crash();

    job.succeeds();
    assertThat(job.restarted()).containsExactly("worker-0");
    assertThat(job.messages(JobEvent.Type.FAILURE))
        .containsExactly(job.where("worker-0") + " was killed by SIGKILL (exit code 137).");
  }

  @Test
  public void containersThatTheJournalMissedAreKept() {
    Job job = new Job(Plan.of("sync"));
    job.await(() -> true);
    job.faults.failWrites(5000, 100);
    job.pass(5000);
    assertThat(job.world.status().step()).isPositive();
    assertThat(job.world.hdfs.snapshot()).isNull();

    job.faults.killMaster(job.master());

    job.succeeds();
    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void aResultThatWasPublishedIsOnlyReported() {
    Job job = new Job(Plan.of("sync"));
    job.world.runUntil(() -> job.world.hdfs.published() != null);
    JobOutcome published = job.world.hdfs.published();

    job.faults.killMaster(job.master());

    assertThat(job.succeeds()).isEqualTo(published.summary());
    assertThat(job.master().attempt).isEqualTo(2);
    assertThat(job.restarted()).isEmpty();
  }
}
