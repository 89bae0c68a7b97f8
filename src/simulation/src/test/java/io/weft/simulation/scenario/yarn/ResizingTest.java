package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedProcess;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.job.gradient.GradientJob;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import org.junit.Test;

/** The number of workers or servers changes. */
public class ResizingTest {
  @Test
  public void aJobStartsWithItsMinimumAndGrowsAsRoomComes() {
    Scenario scenario = new Scenario(Scenario.gradient("sync").with(Options.WORKERS, "1:3"));
    scenario.cluster.room = 3;
    scenario.awaitCheckpoints(1);
    assertThat(scenario.laneCounts()).containsExactly(6, 0, 0);

    scenario.cluster.room = 4;
    scenario.await(() -> scenario.laneCounts().equals(List.of(3, 3, 0)));
    scenario.cluster.room = 100;
    scenario.await(() -> scenario.laneCounts().equals(List.of(2, 2, 2)));

    assertThat(scenario.cluster.application().containers).hasSize(5);
    scenario.succeeds();
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.RESCALE))
        .containsExactly("worker-1 joined, with 3 lanes.", "worker-2 joined, with 2 lanes.");
  }

  @Test
  public void scalingDownGivesBackOnlyTheSurplus() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));
    List<SimulatedAgent> agents =
        List.of(scenario.agent("worker-0"), scenario.agent("worker-1"), scenario.agent("worker-2"));

    scenario.faults.scale(2);
    scenario.pass(1000);

    assertThat(scenario.laneCounts()).containsExactly(3, 3);
    assertThat(agents).extracting(SimulatedProcess::isAlive).containsExactly(true, true, false);
    scenario.succeeds();
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.RESCALE))
        .containsExactly(
            "Scaling to 2 workers.",
            "The lanes of worker-2 moved; training goes on with 2 workers.");
  }

  @Test
  public void aStoppedJobResumesOnAnotherNumberOfServers() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));
    long step = scenario.cluster.status().step();

    scenario.faults.stop();

    Summary stopped = scenario.cluster.runToEnd();
    StoredCheckpoint last = scenario.cluster.hdfs.newest();
    assertThat(last.position.updates()).isGreaterThanOrEqualTo(step);
    assertThat(stopped.state()).isEqualTo(JobState.STOPPED);
    assertThat(stopped.diagnostics())
        .isEqualTo(
            "Stopped at step %s. Submit the same command to go on."
                .formatted(last.position.updates()));
    scenario.cluster.config.with(Options.SERVERS, 3).with(Options.WORKERS, 4);
    scenario.cluster.submit();
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.RESTORE))
        .containsExactly(
            "Resumed from step %s, in %s.".formatted(last.position.updates(), last.path));
  }

  /** A new owner's first request may hold batches that are applied beside some that are not. */
  @Test
  public void aQuorumDoesNotWaitForLanesWhoseOwnerWaitsForIt() {
    for (int moment = 0; moment < 300; moment += 20) {
      Scenario scenario =
          new Scenario(
              new SimulationConfig(GradientJob.even("sync", 0.95, 6, 10, 3))
                  .with(Options.WORKERS, 3)
                  .with(Options.SERVERS, 2));
      scenario.await(() -> scenario.cluster.status().step() > 3);
      scenario.pass(moment);
      scenario.worker("worker-2").stall(1000);
      scenario.pass(500);

      scenario.faults.scale(2);

      scenario.succeeds();
      assertThat(scenario.cluster.now()).isLessThan(17_000);
    }
  }
}
