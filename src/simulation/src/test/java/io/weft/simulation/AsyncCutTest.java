package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.Action;
import io.weft.core.control.TaskState;
import io.weft.core.status.JobEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.Test;

/** A batch has reached one server and not the other when both are told to take a snapshot. */
public class AsyncCutTest {
  private final Job job = Job.training(Plan.of("async"));

  /** By server, the cursors at which it stopped. */
  private final Map<String, List<Long>> held = new HashMap<>();

  @Test
  public void theServerThatIsBehindCatchesUpFirst() {
    cutWhileTheSecondServerLags(1500);
    List<Long> ahead = held.get("server-0");
    assertThat(held.get("server-1")).isNotEqualTo(ahead);

    job.awaitCheckpoints(2);

    assertThat(job.world.hdfs.newest().position.cursors()).isEqualTo(ahead);
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.WARNING)).isEmpty();
  }

  @Test
  public void pastTheDeadlineTheAttemptIsDroppedAndTrainingGoesOn() {
    cutWhileTheSecondServerLags(3000);

    assertThat(job.awaitEvents(JobEvent.Type.WARNING, 1)).isBetween(1900L, 2200L);

    assertThat(job.world.hdfs.checkpoints).hasSize(1);
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.WARNING))
        .containsExactly(
            "A checkpoint failed and will be tried again: the servers did not reach the same"
                + " batches in time");
  }

  /** The master pauses, so that a batch is sent between the lag's beginning and the orders. */
  private void cutWhileTheSecondServerLags(long time) {
    WorkerProgram worker = job.worker("worker-0");
    job.onNext(
        Action.MakeFolder.class,
        () -> {
          job.faults.lag(worker, worker.sockets.get(1), time);
          job.faults.freeze(job.master(), 300);
        });
    List<ServerProgram> servers = job.world.living(ServerProgram.class);
    job.world.runUntil(
        () -> {
          for (ServerProgram server : servers) {
            if (server.state().cut() instanceof TaskState.CutState.Held at) {
              held.put(server.agent.task, at.cursors());
            }
          }
          return held.size() == servers.size();
        });
  }
}
