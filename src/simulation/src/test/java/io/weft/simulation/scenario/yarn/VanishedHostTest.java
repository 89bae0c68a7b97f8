package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.simulation.cluster.Node;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** A server pauses, or a host vanishes without a reset while YARN still counts on it. */
public class VanishedHostTest {
  private static final long YARNS_EXPIRY = 600_000;

  private final SimulationConfig config = Scenario.gradient("sync");

  public VanishedHostTest() {
    config.expiry = YARNS_EXPIRY;
  }

  @Test
  public void aServerThatPausesForTwentyFiveSecondsCostsNoTask() {
    Scenario scenario = Scenario.training(config);

    scenario.faults.freeze(scenario.process("server-1"), 25_000);

    scenario.succeeds();
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void aServerThatStaysSilentIsGivenUp() {
    assertFrozenServerIsGivenUpAfter(30_000, "30 s (--rollback-timeout)");
  }

  @Test
  public void aServerHasAtLeastAWorkersTime() {
    config.with(Options.HEARTBEAT_TIMEOUT, "50s");
    assertFrozenServerIsGivenUpAfter(50_000, "50 s (--heartbeat-timeout)");
  }

  @Test
  public void aServersHostCostsTheRollbackTimeoutAndItsReplacementGoesElsewhere() {
    Scenario scenario = Scenario.training(config);
    Node gone = scenario.agent("server-1").node;

    scenario.faults.killNode(gone, YARNS_EXPIRY);

    assertThat(scenario.awaitEvents(JobEvent.Type.RESTORE, 1)).isBetween(29_000L, 34_000L);
    assertThat(scenario.cluster.application().blacklist()).containsExactly(gone.name);
    assertThat(scenario.awaitProgress()).isLessThan(5000);
    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("server-1");
    assertThat(scenario.cluster.application().blacklist()).isEmpty();
  }

  @Test
  public void aWorkersHostCostsTheHeartbeatTimeout() {
    Scenario scenario = Scenario.training(config);

    scenario.faults.killNode(scenario.agent("worker-1").node, YARNS_EXPIRY);

    assertThat(scenario.awaitProgress()).isBetween(7000L, 10_000L);
    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("worker-1");
  }

  @Test
  public void theNextMasterGoesOnWithoutTheTasksOfTheLastOnesHost() {
    config.nodes = 3;
    config.expiry = 40_000;
    Scenario scenario = Scenario.training(config);
    Node gone = scenario.master().node;
    assertThat(scenario.cluster.living(SimulatedAgent.class)).anyMatch(agent -> agent.node == gone);
    // As on a cluster that gives a silent master up sooner than a silent node.
    scenario.cluster.scheduler.every(100, () -> gone.lastHeard = scenario.cluster.now());

    scenario.faults.killNode(gone, YARNS_EXPIRY);

    scenario.await(() -> scenario.master().attempt == 2);
    assertThat(scenario.await(() -> scenario.cluster.status().state() == JobState.RUNNING))
        .isLessThan(35_000);
    assertThat(scenario.awaitProgress()).isLessThan(5000);
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .isNotEmpty()
        .allMatch(message -> message.contains(" on " + gone.name));
  }

  private void assertFrozenServerIsGivenUpAfter(long time, String limit) {
    Scenario scenario = Scenario.training(config);

    scenario.faults.freeze(scenario.process("server-1"), 2 * time);

    assertThat(scenario.awaitEvents(JobEvent.Type.FAILURE, 1)).isBetween(time - 500, time + 500);
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .containsExactly("%s was silent for %s.".formatted(scenario.where("server-1"), limit));
  }
}
