package io.weft.simulation.scenario.master;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.TaskState;
import io.weft.core.status.JobEvent;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedMaster;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.gradient.GradientJob;
import io.weft.simulation.scenario.Scenario;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** A server restarts while the master is away, and the workers come to it with their old orders. */
public class EmptyServerTest {
  @Test
  public void itServesNothingAndTheNextMasterRollsEveryServerBack() {
    SimulationConfig config = Scenario.gradient("async");
    config.expiry = 10_000;
    Scenario scenario = Scenario.training(config);
    StoredCheckpoint last = scenario.cluster.hdfs.newest();
    SimulatedServer survivor = scenario.server("server-0");
    long generation = survivor.generation();
    SimulatedAgent agent = scenario.agent("server-1");
    SimulatedMaster master = scenario.master();
    List<SimulatedServer> refusers = new ArrayList<>();
    scenario.onEach(GradientJob.Refused.class, refused -> refusers.add(refused.server()));
    // Of all that the master says about the death, only the order to restart gets through.
    master.sockets.stream()
        .filter(socket -> socket.caller() != agent)
        .forEach(SimulatedSocket::sever);
    scenario.cluster.onTaskStart = task -> scenario.faults.killNode(master.node, 30_000);

    agent.process().crash();
    scenario.pass(5000);

    SimulatedServer fresh = (SimulatedServer) agent.process();
    assertThat(refusers).isNotEmpty().containsOnly(fresh);
    assertThat(fresh.state().stage()).isEqualTo(new TaskState.Stage.Empty());
    assertThat(survivor.generation()).isEqualTo(generation);
    scenario.awaitEvents(JobEvent.Type.RESTORE, 1);
    assertThat(survivor.generation()).isGreaterThan(generation).isEqualTo(fresh.generation());
    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("server-1");
    assertThat(scenario.messages(JobEvent.Type.RESTORE))
        .containsExactly(Scenario.rolledBackTo(last));
  }
}
