package io.weft.simulation.scenario.program;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.program.ProgramJob;
import io.weft.simulation.job.program.ProgramJob.Saving;
import io.weft.simulation.job.program.SimulatedRank;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import org.junit.Test;

/** SIGTERM, and the time that a program then gets. These ranks save on it, and exit with 0. */
public class TerminationTest {
  @Test
  public void aStopCommitsWhatWasSavedOnSigtermAndIsNoSuccess() {
    Scenario scenario = running("pytorch");
    long step = scenario.cluster.status().step();
    scenario.faults.stop();

    assertThat(scenario.await(() -> !scenario.messages(JobEvent.Type.END).isEmpty()))
        .isLessThan(3000);
    assertThat(scenario.cluster.status().state()).isEqualTo(JobState.STOPPED);
    assertThat(scenario.cluster.hdfs.newest().step).isGreaterThanOrEqualTo(step);
  }

  @Test
  public void aRankThatIgnoresItIsKilledAfterThirtySeconds() {
    Scenario scenario = running("plain");
    ignoring(scenario, "worker-1");
    scenario.faults.stop();

    assertThat(scenario.await(() -> !scenario.messages(JobEvent.Type.END).isEmpty()))
        .isBetween(30_000L, 31_000L);
  }

  @Test
  public void underPreemptionTheTimeEndsEarlyEnoughToCommit() {
    for (String framework : List.of("plain", "pytorch")) {
      Scenario scenario = running(framework);
      SimulatedRank rank = ignoring(scenario, "worker-0");
      String where = scenario.where("worker-0");
      scenario.faults.preempt(rank.agent.container, 15_000);

      assertThat(scenario.await(() -> !rank.isAlive())).isBetween(10_000L, 11_000L);
      scenario.succeeds();
      assertThat(scenario.messages(JobEvent.Type.FAILURE))
          .containsExactly(where + " was given back to YARN, which is preempting it.");
    }
  }

  @Test
  public void aPreemptedPlainRankSavesAndTheOthersRunOn() {
    Scenario scenario = running("plain");
    long step = scenario.cluster.status().step();
    scenario.faults.preempt(scenario.agent("worker-0").container, 15_000);

    scenario.awaitEvents(JobEvent.Type.RESTORE, 1);
    assertThat(scenario.cluster.hdfs.newest().step).isGreaterThanOrEqualTo(step);
    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("worker-0");
  }

  @Test
  public void workersLeaveOnlyOnceTheProgramHasSavedThoughTheMasterDiesMeanwhile() {
    Scenario scenario = running("pytorch");
    SimulatedRank slow = ignoring(scenario, "worker-2");
    scenario.faults.scale(2);
    scenario.pass(2000);
    scenario.faults.killMaster(scenario.master());
    scenario.pass(10_000);
    assertThat(slow.agent.isAlive()).isTrue();

    assertThat(scenario.succeeds().recoveries())
        .extracting(Summary.Recovery::task)
        .containsExactly("master");
    assertThat(scenario.messages(JobEvent.Type.RESCALE))
        .endsWith("The program goes on with 2 workers, after 3.");
  }

  @Test
  public void aCrashGivesThePeersNoTime() {
    Scenario scenario = running("pytorch");
    SimulatedRank peer = ignoring(scenario, "worker-0");

    scenario.process("worker-1").crash();

    assertThat(scenario.await(() -> !peer.isAlive())).isLessThan(1000);
  }

  private static SimulatedRank ignoring(Scenario scenario, String task) {
    SimulatedRank rank = (SimulatedRank) scenario.process(task);
    rank.hang();
    return rank;
  }

  /** A program of 200 steps that would save only at its end. */
  private static Scenario running(String framework) {
    ProgramJob job =
        new ProgramJob(
            ProgramJob.of(framework, Saving.RANK_ZERO).framework(),
            0,
            false,
            1,
            Saving.RANK_ZERO,
            200,
            200);
    SimulationConfig config = new SimulationConfig(job).with(Options.WORKERS, 3);
    config.allowance = 250_000;
    Scenario scenario = new Scenario(config);
    scenario.await(() -> scenario.cluster.status().step() > 5);
    return scenario;
  }
}
