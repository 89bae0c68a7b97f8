package io.weft.simulation.scenario.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.core.control.TaskState;
import io.weft.core.status.JobEvent;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.scenario.Scenario;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.Test;

/** A batch has reached one server and not the other when both are told to take a snapshot. */
public class AsyncCutTest {
  private final Scenario scenario = Scenario.training(Scenario.gradient("async"));

  /** By server, the cursors at which it stopped. */
  private final Map<String, List<Long>> held = new HashMap<>();

  @Test
  public void theServerThatIsBehindCatchesUpFirst() {
    cutWhileTheSecondServerLags(1500);
    List<Long> ahead = held.get("server-0");
    assertThat(held.get("server-1")).isNotEqualTo(ahead);

    scenario.awaitCheckpoints(2);

    assertThat(scenario.cluster.hdfs.newest().position.cursors()).isEqualTo(ahead);
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.WARNING)).isEmpty();
  }

  @Test
  public void pastTheDeadlineTheAttemptIsDroppedAndTrainingGoesOn() {
    cutWhileTheSecondServerLags(3000);

    assertThat(scenario.awaitEvents(JobEvent.Type.WARNING, 1)).isBetween(1900L, 2200L);

    assertThat(scenario.cluster.hdfs.checkpoints).hasSize(1);
    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.WARNING))
        .containsExactly(
            "A checkpoint failed and will be tried again: the servers did not reach the same"
                + " batches in time");
  }

  /** The master pauses, so that a batch is sent between the lag's beginning and the orders. */
  private void cutWhileTheSecondServerLags(long time) {
    SimulatedWorker worker = scenario.worker("worker-0");
    scenario.onNext(
        Action.MakeFolder.class,
        () -> {
          scenario.faults.lag(worker, worker.sockets.get(1), time);
          scenario.faults.freeze(scenario.master(), 300);
        });
    List<SimulatedServer> servers = scenario.cluster.living(SimulatedServer.class);
    scenario.cluster.runUntil(
        () -> {
          for (SimulatedServer server : servers) {
            if (server.state().cut() instanceof TaskState.CutState.Held at) {
              held.put(server.agent.task, at.cursors());
            }
          }
          return held.size() == servers.size();
        });
  }
}
