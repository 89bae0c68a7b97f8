package io.weft.simulation.scenario.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.job.gradient.GradientJob;
import io.weft.simulation.job.gradient.ServerRequest;
import io.weft.simulation.scenario.Scenario;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** A worker is silent, or alive without progress. */
public class HungWorkerTest {
  private static final String SAVED = "The threads of worker-1 are saved in the job's events.\n";

  private final Scenario scenario =
      Scenario.training(Scenario.gradient("sync").with(Options.PROGRESS_TIMEOUT, "20s"));
  private final SimulatedAgent agent = scenario.agent("worker-1");

  @Test
  public void aSilentOneIsGivenUpWithinTheHeartbeatTimeout() {
    scenario.faults.freeze(agent.process(), 30_000);

    assertThat(scenario.await(() -> scenario.laneCounts().equals(List.of(3, 0, 3))))
        .isBetween(7000L, 8200L);
    assertRestartedInPlace("was silent for 8 s (--heartbeat-timeout).", "worker-1 is stopped.");
  }

  @Test
  public void aStuckOneIsGivenUpAndThoseThatWaitForItAreNot() {
    scenario.worker("worker-1").stall(30_000);

    assertThat(scenario.await(() -> scenario.laneCounts().equals(List.of(3, 0, 3))))
        .isBetween(20_000L, 21_500L);
    assertRestartedInPlace(
        "made no progress for 20 s (--progress-timeout).", "The stacks of worker-1");
  }

  @Test
  public void aShortFreezeCostsNothing() {
    scenario.faults.freeze(agent.process(), 6000);

    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.FAILURE)).isEmpty();
  }

  @Test
  public void oneThatWakesAfterItsLanesHaveMovedIsRefused() {
    List<ServerRequest> refused = new ArrayList<>();
    SimulatedWorker zombie = scenario.worker("worker-1");
    List<Integer> lanes = scenario.status("worker-1").lanes();
    // With its whole node, so that no order to kill it can get there first.
    zombie.afterSending(1, () -> scenario.faults.freezeNode(zombie.node, 15_000));
    scenario.pass(14_000);
    assertThat(scenario.agent("worker-1")).isNotSameAs(agent);
    scenario.onEach(GradientJob.Refused.class, refusal -> refused.add(refusal.request()));

    scenario.succeeds();

    // The first refusal ends the session, so the other server may never be asked.
    assertThat(refused).extracting(ServerRequest::lanes).containsOnly(lanes);
  }

  private void assertRestartedInPlace(String cause, String threads) {
    scenario.succeeds();
    assertThat(scenario.status("worker-1").container()).isEqualTo(agent.container.id);
    assertThat(scenario.restarted()).containsExactly("worker-1");
    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .containsExactly(scenario.where("worker-1") + " " + cause);
    assertThat(scenario.messages(JobEvent.Type.THREADS)).containsExactly(SAVED + threads);
  }
}
