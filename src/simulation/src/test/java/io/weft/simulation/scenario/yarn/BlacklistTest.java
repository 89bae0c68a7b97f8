package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.simulation.cluster.Node;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.scenario.Scenario;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** A node keeps failing tasks. */
public class BlacklistTest {
  private final SimulationConfig config = Scenario.gradient("async").with(Options.MAX_RESTARTS, 20);

  @Test
  public void aTaskThatKeepsCrashingThereMovesElsewhere() {
    Scenario scenario = Scenario.training(config);
    Node bad = scenario.agent("worker-1").node;

    for (int crash = 0; crash < 3; crash++) {
      assertThat(scenario.agent("worker-1").node).isSameAs(bad);
      scenario.crashAndAwait("worker-1");
    }

    assertThat(scenario.agent("worker-1").node).isNotSameAs(bad);
    assertThat(scenario.cluster.application().blacklist()).containsExactly(bad.name);
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.WARNING)).containsExactly(avoids(bad));
  }

  @Test
  public void neverMoreThanHalfOfTheNodesAreListed() {
    config.nodes = 4;
    Scenario scenario = new Scenario(config);
    List<Integer> sizes = new ArrayList<>();
    scenario.cluster.onAction =
        action -> {
          if (action instanceof Action.Blacklist blacklist) {
            sizes.add(blacklist.nodes().size());
          }
        };
    scenario.cluster.onAgentStart =
        agent -> {
          if (scenario.cluster.now() < 8000) {
            agent.disable(new Failure(Failure.Kind.NODE, "has no disk", ""));
          }
        };

    scenario.succeeds();

    assertThat(sizes).containsExactly(1, 2);
  }

  @Test
  public void theOnlyNodeWithRoomIsLetBackIn() {
    Scenario scenario = Scenario.training(config);
    Node bad = scenario.agent("server-0").node;
    scenario.cluster.nodes.forEach(node -> node.full = node != bad);

    scenario.process("server-0").crash(new Failure(Failure.Kind.NODE, "lost its GPU", ""));

    assertThat(scenario.awaitEvents(JobEvent.Type.RESTORE, 1)).isBetween(20_000L, 23_000L);
    assertThat(scenario.agent("server-0").node).isSameAs(bad);
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.WARNING))
        .containsExactly(
            avoids(bad), "No other node has room, so " + bad.name + " may be used again.");
  }

  @Test
  public void aJobThatCanTrainDoesNotTryABrokenNodeAgain() {
    Scenario scenario = Scenario.training(config);
    Node bad = scenario.agent("worker-1").node;
    scenario.cluster.nodes.forEach(node -> node.full = node != bad);

    scenario.process("worker-1").crash(new Failure(Failure.Kind.NODE, "lost its GPU", ""));

    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.WARNING)).containsExactly(avoids(bad));
  }

  @Test
  public void theNextMasterKeepsTheListAndCanLetANodeBackIn() {
    Scenario scenario = Scenario.training(config);
    Node bad = scenario.agent("server-0").node;
    scenario.process("server-0").crash(new Failure(Failure.Kind.NODE, "lost its GPU", ""));
    scenario.awaitEvents(JobEvent.Type.RESTORE, 1);

    scenario.faults.killMaster(scenario.master());
    scenario.pass(5000);
    assertThat(scenario.cluster.application().blacklist()).containsExactly(bad.name);
    scenario.cluster.nodes.forEach(node -> node.full = node != bad);
    scenario.faults.killContainer(scenario.agent("server-0"));

    scenario.succeeds();
    assertThat(scenario.status("server-0").host()).isEqualTo(bad.name);
  }

  @Test
  public void theNextMasterLiftsANodeThatTheSnapshotMissed() {
    Scenario scenario = Scenario.training(config);
    Node bad = scenario.agent("worker-1").node;
    scenario.faults.failWrites(3000, 100);
    scenario.process("worker-1").crash(new Failure(Failure.Kind.NODE, "lost its GPU", ""));
    scenario.await(() -> scenario.cluster.application().blacklist().contains(bad.name));
    scenario.cluster.runUntil(
        () -> scenario.cluster.now() >= scenario.cluster.faultLog.calmAt() - 200);
    assertThat(scenario.cluster.hdfs.snapshot().nodes().listed()).isEmpty();

    scenario.faults.killMaster(scenario.master());

    scenario.succeeds();
    assertThat(scenario.cluster.application().blacklist()).isEmpty();
  }

  @Test
  public void aTaskThatKeepsRunningOutOfMemoryIsNoFaultOfItsNode() {
    Scenario scenario = Scenario.training(config);

    for (int overrun = 1; overrun <= 4; overrun++) {
      scenario.process("worker-1").crash(Failure.outOfMemory("heap", Role.WORKER));
      scenario.awaitEvents(JobEvent.Type.FAILURE, overrun);
      scenario.await(() -> scenario.status("worker-1").state() == JobState.RUNNING);
    }

    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.WARNING)).isEmpty();
  }

  private static String avoids(Node node) {
    return "Tasks fail on "
        + node.name
        + "; new containers will avoid it, in case it is the cause.";
  }
}
