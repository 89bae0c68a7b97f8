package io.weft.simulation.scenario.master;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.core.status.JobEvent;
import io.weft.simulation.cluster.SimulatedMaster;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import org.junit.Test;

/** The master freezes and wakes, perhaps after it has been replaced. */
public class FrozenMasterTest {
  private final Scenario scenario = Scenario.training(Scenario.gradient("sync"));
  private final SimulatedMaster old = scenario.master();

  @Test
  public void oneThatWakesInTimeBlamesNobodyForItsOwnSilence() {
    scenario.faults.freeze(old, 40_000);

    scenario.succeeds();

    assertThat(scenario.master()).isSameAs(old);
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.FAILURE)).isEmpty();
  }

  @Test
  public void oneThatWasReplacedCannotCommitOrPrune() {
    freezeUntilReplacedAt(Action.Commit.class);
    scenario.await(() -> scenario.master() != old);
    scenario.cluster.runUntil(old::canRun);
    List<StoredCheckpoint> before = List.copyOf(scenario.cluster.hdfs.checkpoints);

    scenario.pass(100);

    assertThat(scenario.cluster.hdfs.fencedWrites()).isPositive();
    assertThat(scenario.cluster.hdfs.checkpoints).isEqualTo(before);
    scenario.succeeds();
    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void oneThatWasReplacedCannotPublish() {
    freezeUntilReplacedAt(Action.Finish.class);

    scenario.succeeds();

    assertThat(scenario.cluster.hdfs.fencedWrites()).isPositive();
    assertThat(scenario.cluster.hdfs.published().overview().status().master().attempt())
        .isEqualTo(2);
    assertThat(scenario.restarted()).isEmpty();
  }

  /** With its whole node, so that YARN's order to kill it cannot get there first. */
  private void freezeUntilReplacedAt(Class<? extends Action> action) {
    scenario.cluster.config.expiry = 10_000;
    // So that its write comes before that order, once the node has thawed.
    scenario.cluster.config.diskTime = 1;
    scenario.onNext(action, () -> scenario.faults.freezeNode(old.node, 25_000));
  }
}
