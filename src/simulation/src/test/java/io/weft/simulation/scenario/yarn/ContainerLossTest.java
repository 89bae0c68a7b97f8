package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import org.junit.Test;

/** A worker's container or node is lost. */
public class ContainerLossTest {
  private final Scenario scenario = Scenario.training(Scenario.gradient("sync"));

  @Test
  public void trainingGoesOnWithFewerUntilANewContainerJoins() {
    String where = scenario.where("worker-2");
    SimulatedAgent lost = scenario.agent("worker-2");
    scenario.faults.crowd(4, 10_000);

    scenario.faults.killContainer(lost);

    assertThat(scenario.await(() -> scenario.laneCounts().equals(List.of(3, 3, 0))))
        .isLessThan(1000);
    assertThat(scenario.awaitProgress()).isLessThan(1500);
    assertThat(scenario.status("worker-2").state()).isEqualTo(JobState.RECOVERING);
    scenario.await(() -> scenario.laneCounts().equals(List.of(2, 2, 2)));
    assertThat(scenario.agent("worker-2")).isNotSameAs(lost);
    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("worker-2");
    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .containsExactly(
            where + " lost its container, which was killed by SIGKILL (exit code 137).");
    assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void aLostNodeIsNoticedLongBeforeYarnSaysSo() {
    String where = scenario.where("worker-2");

    scenario.faults.killNode(scenario.agent("worker-2").node, 40_000);

    assertThat(scenario.await(() -> scenario.laneCounts().equals(List.of(3, 3, 0))))
        .isBetween(7000L, 8200L);
    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("worker-2");
    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .containsExactly(where + " had a container that was silent for 8 s (--heartbeat-timeout).");
  }
}
