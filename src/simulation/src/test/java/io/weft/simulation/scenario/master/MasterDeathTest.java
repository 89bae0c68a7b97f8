package io.weft.simulation.scenario.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.weft.am.coordinator.common.JobOutcome;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import org.junit.Test;

/** The ApplicationMaster dies. */
public class MasterDeathTest {
  @Test
  public void trainingGoesOnAndNothingRestartsOrMoves() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));
    List<Integer> lanes = scenario.status("worker-1").lanes();
    SimulatedWorker worker = scenario.worker("worker-1");
    int batches = worker.batches();

    scenario.faults.killMaster(scenario.master());

    long absence = scenario.await(() -> scenario.cluster.status().state() == JobState.RUNNING);
    assertThat(worker.batches() - batches).isGreaterThanOrEqualTo((int) absence / 150);
    assertThat(scenario.status("worker-1").lanes()).isEqualTo(lanes);
    Summary summary = scenario.succeeds();
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.MASTER))
        .containsExactly(
            "Master 2 took over on %s, with 5 containers.".formatted(scenario.master().node.name));
    assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
    assertThat(summary.recoveries())
        .extracting(Summary.Recovery::task, Summary.Recovery::cause)
        .containsExactly(tuple("master", "was replaced"));
  }

  @Test
  public void workersThatWaitedLongForALostServerAreNotBlamed() {
    SimulationConfig config = Scenario.gradient("async");
    config.expiry = 600_000;
    config.allowance = 1_500_000;
    Scenario scenario = Scenario.training(config);
    scenario.faults.killNode(scenario.master().node, 0);
    scenario.pass(5000);
    scenario.faults.killNode(scenario.agent("server-1").node, 0);

    scenario.succeeds();

    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .isNotEmpty()
        .noneMatch(message -> message.contains("no progress"));
  }

  @Test
  public void containersThatYarnHandsOverLateAreKept() {
    SimulationConfig config = Scenario.gradient("sync");
    config.keepsLate = true;
    Scenario scenario = Scenario.training(config);

    scenario.faults.killMaster(scenario.master());

    scenario.succeeds();
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void budgetsAndHistoryCarryOver() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync").with(Options.MAX_RESTARTS, 1));
    String failure = scenario.where("server-0") + " was killed by SIGKILL (exit code 137)";
    scenario.crashAndAwait("server-0");
    scenario.pass(1000);
    List<JobEvent> history = scenario.master().coordinator().eventsAfter(0);

    scenario.faults.killMaster(scenario.master());

    scenario.await(() -> scenario.cluster.status().state() == JobState.RUNNING);
    assertThat(scenario.master().coordinator().eventsAfter(0))
        .startsWith(history.toArray(JobEvent[]::new));
    assertThat(scenario.status("server-0").restarts()).isEqualTo(1);
    scenario.process("server-0").crash();
    assertThat(scenario.fails().lines())
        .containsExactly(
            failure + ", its failure number 2 within an hour.",
            "The job cannot go on without it: --max-restarts is 1.",
            "The first failure: " + failure + ".");
  }

  @Test
  public void aTaskThatDiedMeanwhileIsRestartedAndChargedOnce() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync").with(Options.MAX_RESTARTS, 1));
    SimulatedTask worker = scenario.process("worker-0");

    scenario.faults.killMaster(scenario.master());
    worker.crash();

    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("worker-0");
    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .containsExactly(scenario.where("worker-0") + " was killed by SIGKILL (exit code 137).");
  }

  @Test
  public void containersThatTheSnapshotMissedAreKept() {
    Scenario scenario = new Scenario(Scenario.gradient("sync"));
    scenario.await(() -> true);
    scenario.faults.failWrites(5000, 100);
    scenario.pass(5000);
    assertThat(scenario.cluster.status().step()).isPositive();
    assertThat(scenario.cluster.hdfs.snapshot()).isNull();

    scenario.faults.killMaster(scenario.master());

    scenario.succeeds();
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void aResultThatWasPublishedIsOnlyReported() {
    Scenario scenario = new Scenario(Scenario.gradient("sync"));
    scenario.cluster.runUntil(() -> scenario.cluster.hdfs.published() != null);
    JobOutcome published = scenario.cluster.hdfs.published();

    scenario.faults.killMaster(scenario.master());

    assertThat(scenario.succeeds()).isEqualTo(published.summary());
    assertThat(scenario.master().attempt).isEqualTo(2);
    assertThat(scenario.restarted()).isEmpty();
  }
}
