package io.weft.simulation.scenario.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** A server dies. */
public class ServerDeathTest {
  @Test
  public void everyServerLoadsTheLastCheckpointAndTheWorkersStay() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));
    StoredCheckpoint last = scenario.cluster.hdfs.newest();
    SimulatedAgent agent = scenario.agent("server-1");
    long generation = scenario.server("server-0").generation();
    assertThat(scenario.cluster.status().step()).isGreaterThan(last.position.updates());

    scenario.process("server-1").crash();

    scenario.await(() -> scenario.cluster.status().state() == JobState.RECOVERING);
    scenario.awaitEvents(JobEvent.Type.RESTORE, 1);
    scenario.await(() -> scenario.cluster.status().step() == last.position.updates());
    assertThat(scenario.agent("server-1")).isSameAs(agent);
    assertThat(scenario.server("server-0").generation())
        .isGreaterThan(generation)
        .isEqualTo(scenario.server("server-1").generation());
    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("server-1");
    assertThat(scenario.messages(JobEvent.Type.RESTORE))
        .containsExactly(Scenario.rolledBackTo(last));
  }

  @Test
  public void oneThatLostItsContainerIsReplaced() {
    Scenario scenario = Scenario.training(Scenario.gradient("async"));
    StoredCheckpoint last = scenario.cluster.hdfs.newest();

    scenario.faults.killContainer(scenario.agent("server-0"));

    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("server-0");
    assertThat(scenario.messages(JobEvent.Type.RESTORE))
        .containsExactly(Scenario.rolledBackTo(last));
  }

  @Test
  public void beforeTheFirstCheckpointTrainingStartsOverAloud() {
    Scenario scenario = new Scenario(Scenario.gradient("sync"));
    scenario.await(() -> scenario.cluster.status().step() > 3);

    scenario.process("server-0").crash();

    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.RESTORE))
        .containsExactly("There is no checkpoint yet, so training starts over.");
  }

  @Test
  public void duringValidationItCostsNoTraining() {
    Scenario scenario = new Scenario(Scenario.gradient("sync"));
    scenario.await(() -> scenario.cluster.status().activity().equals("validating"));
    StoredCheckpoint last = scenario.cluster.hdfs.newest();

    scenario.process("server-0").crash();

    scenario.succeeds();
    assertThat(last.position.updates()).isEqualTo(240);
    assertThat(scenario.messages(JobEvent.Type.RESTORE))
        .containsExactly(Scenario.rolledBackTo(last));
  }
}
