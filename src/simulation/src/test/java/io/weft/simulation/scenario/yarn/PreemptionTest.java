package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.scenario.Scenario;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** YARN takes a container back. No restart is allowed here, so any charge would show. */
public class PreemptionTest {
  private static final String GIVEN_BACK = " was given back to YARN, which is preempting it.";

  private final Scenario scenario =
      Scenario.training(Scenario.gradient("sync").with(Options.MAX_RESTARTS, 0));

  @Test
  public void aWorkerIsGivenBackAfterACheckpoint() {
    String where = scenario.where("worker-1");
    SimulatedAgent agent = scenario.agent("worker-1");

    scenario.faults.preempt(agent.container, 15_000);

    assertThat(scenario.await(() -> !agent.isAlive())).isLessThan(1000);
    assertThat(scenario.cluster.hdfs.checkpoints).hasSize(2);
    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("worker-1");
    assertThat(scenario.messages(JobEvent.Type.FAILURE)).containsExactly(where + GIVEN_BACK);
    assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void aServerGoesBackOnlyToTheCheckpointThatTheNoticeCaused() {
    String where = scenario.where("server-1");
    long step = scenario.cluster.status().step();

    scenario.faults.preempt(scenario.agent("server-1").container, 15_000);

    scenario.awaitEvents(JobEvent.Type.RESTORE, 1);
    StoredCheckpoint last = scenario.cluster.hdfs.newest();
    assertThat(last.position.updates()).isGreaterThanOrEqualTo(step);
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.FAILURE)).containsExactly(where + GIVEN_BACK);
    assertThat(scenario.messages(JobEvent.Type.RESTORE))
        .containsExactly(Scenario.rolledBackTo(last));
  }

  @Test
  public void withoutNoticeItCostsNoBudgetHoweverOften() {
    List<String> expected = new ArrayList<>();
    for (int round = 1; round <= 4; round++) {
      expected.add(scenario.where("server-0") + " was preempted by YARN.");
      scenario.faults.preempt(scenario.agent("server-0").container, 0);
      scenario.awaitEvents(JobEvent.Type.RESTORE, round);
    }

    assertThat(scenario.cluster.application().blacklist()).isEmpty();
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.FAILURE)).isEqualTo(expected);
  }

  @Test
  public void aTaskThatDiesOfYarnsSignalBeforeYarnSaysWhyCostsNoBudget() {
    scenario.faults.failWrites(3000, 100);
    scenario.faults.preempt(scenario.agent("server-0").container, 2000);
    scenario.pass(1950);

    scenario.process("server-0").kill();

    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("server-0");
  }
}
