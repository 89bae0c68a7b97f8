package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.job.gradient.GradientJob;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** The job lacks tasks that it cannot run without. */
public class StartTimeoutTest {
  private static final String ADVICE =
      " Ask for less, allow fewer with --workers MIN:MAX, or use a queue with room.";

  @Test
  public void aGangThatNeverComesFailsTheJobAndSaysWhatItGot() {
    Scenario scenario =
        new Scenario(
            new SimulationConfig(GradientJob.even("sync", 1, 8, 4, 2))
                .with(Options.WORKERS, 8)
                .with(Options.START_TIMEOUT, "1m"));
    scenario.cluster.room = 4;
    scenario.pass(30_000);
    assertThat(scenario.cluster.status().state()).isEqualTo(JobState.WAITING);
    assertThat(scenario.cluster.status().activity())
        .isEqualTo("waiting for tasks: got 3 of 8 workers and 1 of 1 server");

    assertThat(scenario.fails())
        .isEqualTo(
            "The job waited 60 s (--start-timeout) and got 3 of 8 workers and 1 of 1 server."
                + ADVICE);
    assertThat(scenario.cluster.now()).isBetween(60_000L, 63_000L);
  }

  @Test
  public void withNoWorkerLeftItHoldsItsServersAndThenFailsWithTheCheckpointIntact() {
    Scenario scenario =
        Scenario.training(
            Scenario.gradient("sync").with(Options.WORKERS, 1).with(Options.START_TIMEOUT, "1m"));
    String where = scenario.where("worker-0");
    SimulatedTask server = scenario.process("server-0");
    scenario.cluster.room = 2;

    scenario.faults.killContainer(scenario.agent("worker-0"));

    scenario.pass(59_000);
    assertThat(scenario.cluster.status().state()).isEqualTo(JobState.RECOVERING);
    assertThat(server.isAlive()).isTrue();
    assertThat(scenario.fails().lines())
        .containsExactly(
            "The job waited 60 s (--start-timeout) and got 0 of 1 worker and 2 of 2 servers."
                + ADVICE,
            "The first failure: "
                + where
                + " lost its container, which was killed by SIGKILL (exit code 137).");

    StoredCheckpoint last = scenario.cluster.hdfs.newest();
    scenario.cluster.room = 3;
    scenario.cluster.submit();
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.RESTORE))
        .containsExactly(
            "Resumed from step %s, in %s.".formatted(last.position.updates(), last.path));
  }

  @Test
  public void aWorkerThatComesInTimeGoesOnWhereTheLastLeftOff() {
    Scenario scenario =
        Scenario.training(
            Scenario.gradient("sync").with(Options.WORKERS, 1).with(Options.START_TIMEOUT, "1m"));
    scenario.faults.crowd(2, 50_000);

    scenario.faults.killContainer(scenario.agent("worker-0"));

    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("worker-0");
    assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
  }
}
