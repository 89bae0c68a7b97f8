package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** A worker is silent, or alive without progress. */
public class HungWorkerTest {
  private static final String SAVED = "The threads of worker-1 are saved in the job's events.\n";

  private final Job job = Job.training(Plan.of("sync").with(Options.PROGRESS_TIMEOUT, "20s"));
  private final Agent agent = job.agent("worker-1");

  @Test
  public void aSilentOneIsGivenUpWithinTheHeartbeatTimeout() {
    job.faults.freeze(agent.process(), 30_000);

    assertThat(job.await(() -> job.laneCounts().equals(List.of(3, 0, 3)))).isBetween(7000L, 8200L);
    assertRestartedInPlace("was silent for 8 s (--heartbeat-timeout).", "worker-1 is stopped.");
  }

  @Test
  public void aStuckOneIsGivenUpAndThoseThatWaitForItAreNot() {
    job.worker("worker-1").stall(30_000);

    assertThat(job.await(() -> job.laneCounts().equals(List.of(3, 0, 3))))
        .isBetween(20_000L, 21_500L);
    assertRestartedInPlace(
        "made no progress for 20 s (--progress-timeout).", "The stacks of worker-1");
  }

  @Test
  public void aShortFreezeCostsNothing() {
    job.faults.freeze(agent.process(), 6000);

    job.succeeds();
    assertThat(job.messages(JobEvent.Type.FAILURE)).isEmpty();
  }

  @Test
  public void oneThatWakesAfterItsLanesHaveMovedIsRefused() {
    List<Request> refused = new ArrayList<>();
    WorkerProgram zombie = job.worker("worker-1");
    List<Integer> lanes = job.status("worker-1").lanes();
    // With its whole node, so that no order to kill it can get there first.
    zombie.afterSending(1, () -> job.faults.freezeNode(zombie.node, 15_000));
    job.pass(14_000);
    assertThat(job.agent("worker-1")).isNotSameAs(agent);
    job.world.onRefused = (server, request) -> refused.add(request);

    job.succeeds();

    // The first refusal ends the session, so the other server may never be asked.
    assertThat(refused).extracting(Request::lanes).containsOnly(lanes);
  }

  private void assertRestartedInPlace(String cause, String threads) {
    job.succeeds();
    assertThat(job.status("worker-1").container()).isEqualTo(agent.lease.id);
    assertThat(job.restarted()).containsExactly("worker-1");
    assertThat(job.messages(JobEvent.Type.FAILURE))
        .containsExactly(job.where("worker-1") + " " + cause);
    assertThat(job.messages(JobEvent.Type.THREADS)).containsExactly(SAVED + threads);
  }
}
