package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.TaskState;
import io.weft.core.status.JobEvent;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** A server restarts while the master is away, and the workers come to it with their old orders. */
public class EmptyServerTest {
  @Test
  public void itServesNothingAndTheNextMasterRollsEveryServerBack() {
    Plan plan = Plan.of("async");
    plan.expiry = 10_000;
    Job job = Job.training(plan);
    StoredCheckpoint last = job.world.hdfs.newest();
    ServerProgram survivor = job.server("server-0");
    long generation = survivor.generation();
    Agent agent = job.agent("server-1");
    Master master = job.master();
    List<ServerProgram> refusers = new ArrayList<>();
    job.world.onRefused = (server, request) -> refusers.add(server);
    // Of all that the master says about the death, only the order to restart gets through.
    master.sockets.stream().filter(socket -> socket.caller() != agent).forEach(Socket::sever);
    job.world.onTaskStart = task -> job.faults.killNode(master.node, 30_000);

    agent.process().crash();
    job.pass(5000);

    ServerProgram fresh = (ServerProgram) agent.process();
    assertThat(refusers).isNotEmpty().containsOnly(fresh);
    assertThat(fresh.state().stage()).isEqualTo(new TaskState.Stage.Empty());
    assertThat(survivor.generation()).isEqualTo(generation);
    job.awaitEvents(JobEvent.Type.RESTORE, 1);
    assertThat(survivor.generation()).isGreaterThan(generation).isEqualTo(fresh.generation());
    job.succeeds();
    assertThat(job.restarted()).containsExactly("server-1");
    assertThat(job.messages(JobEvent.Type.RESTORE)).containsExactly(Job.rolledBackTo(last));
  }
}
