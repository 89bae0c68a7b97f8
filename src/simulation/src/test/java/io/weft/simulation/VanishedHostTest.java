package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import org.junit.Test;

/** A server pauses, or a host vanishes without a reset while YARN still counts on it. */
public class VanishedHostTest {
  private static final long YARNS_EXPIRY = 600_000;

  private final Plan plan = Plan.of("sync");

  public VanishedHostTest() {
    plan.expiry = YARNS_EXPIRY;
  }

  @Test
  public void aServerThatPausesForTwentyFiveSecondsCostsNoTask() {
    Job job = Job.training(plan);

    job.faults.freeze(job.process("server-1"), 25_000);

    job.succeeds();
    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void aServerThatStaysSilentIsGivenUp() {
    assertFrozenServerIsGivenUpAfter(30_000, "30 s (--rollback-timeout)");
  }

  @Test
  public void aServerHasAtLeastAWorkersTime() {
    plan.with(Options.HEARTBEAT_TIMEOUT, "50s");
    assertFrozenServerIsGivenUpAfter(50_000, "50 s (--heartbeat-timeout)");
  }

  @Test
  public void aServersHostCostsTheRollbackTimeoutAndItsReplacementGoesElsewhere() {
    Job job = Job.training(plan);
    Node gone = job.agent("server-1").node;

    job.faults.killNode(gone, YARNS_EXPIRY);

    assertThat(job.awaitEvents(JobEvent.Type.RESTORE, 1)).isBetween(29_000L, 34_000L);
    assertThat(job.world.application().blacklist()).containsExactly(gone.name);
    assertThat(job.awaitProgress()).isLessThan(5000);
    job.succeeds();
    assertThat(job.restarted()).containsExactly("server-1");
    assertThat(job.world.application().blacklist()).isEmpty();
  }

  @Test
  public void aWorkersHostCostsTheHeartbeatTimeout() {
    Job job = Job.training(plan);

    job.faults.killNode(job.agent("worker-1").node, YARNS_EXPIRY);

    assertThat(job.awaitProgress()).isBetween(7000L, 10_000L);
    job.succeeds();
    assertThat(job.restarted()).containsExactly("worker-1");
  }

  @Test
  public void theNextMasterGoesOnWithoutTheTasksOfTheLastOnesHost() {
    plan.nodes = 3;
    plan.expiry = 40_000;
    Job job = Job.training(plan);
    Node gone = job.master().node;
    assertThat(job.world.living(Agent.class)).anyMatch(agent -> agent.node == gone);
    // As on a cluster that gives a silent master up sooner than a silent node.
    job.world.scheduler.every(100, () -> gone.lastHeard = job.world.now());

    job.faults.killNode(gone, YARNS_EXPIRY);

    job.await(() -> job.master().attempt == 2);
    assertThat(job.await(() -> job.world.status().state() == JobState.RUNNING)).isLessThan(35_000);
    assertThat(job.awaitProgress()).isLessThan(5000);
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.FAILURE))
        .allMatch(message -> message.contains(" on " + gone.name));
  }

  private void assertFrozenServerIsGivenUpAfter(long time, String limit) {
    Job job = Job.training(plan);

    job.faults.freeze(job.process("server-1"), 2 * time);

    assertThat(job.awaitEvents(JobEvent.Type.FAILURE, 1)).isBetween(time - 500, time + 500);
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.FAILURE))
        .containsExactly("%s was silent for %s.".formatted(job.where("server-1"), limit));
  }
}
