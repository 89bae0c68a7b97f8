package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.Action;
import io.weft.core.status.JobEvent;
import java.util.List;
import org.junit.Test;

/** The master freezes and wakes, perhaps after it has been replaced. */
public class FrozenMasterTest {
  private final Job job = Job.training(Plan.of("sync"));
  private final Master old = job.master();

  @Test
  public void oneThatWakesInTimeBlamesNobodyForItsOwnSilence() {
    job.faults.freeze(old, 40_000);

    job.succeeds();

    assertThat(job.master()).isSameAs(old);
    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.FAILURE)).isEmpty();
  }

  @Test
  public void oneThatWasReplacedCannotCommitOrPrune() {
    freezeUntilReplacedAt(Action.Commit.class);
    job.await(() -> job.master() != old);
    job.world.runUntil(old::canRun);
    List<StoredCheckpoint> before = List.copyOf(job.world.hdfs.checkpoints);

    job.pass(100);

    assertThat(job.world.hdfs.fencedWrites()).isPositive();
    assertThat(job.world.hdfs.checkpoints).isEqualTo(before);
    job.succeeds();
    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void oneThatWasReplacedCannotPublish() {
    freezeUntilReplacedAt(Action.Finish.class);

    job.succeeds();

    assertThat(job.world.hdfs.fencedWrites()).isPositive();
    assertThat(job.world.hdfs.published().overview().status().master().attempt()).isEqualTo(2);
    assertThat(job.restarted()).isEmpty();
  }

  /** With its whole node, so that YARN's order to kill it cannot get there first. */
  private void freezeUntilReplacedAt(Class<? extends Action> action) {
    job.world.plan.expiry = 10_000;
    // So that its write comes before that order, once the node has thawed.
    job.world.plan.diskTime = 1;
    job.onNext(action, () -> job.faults.freezeNode(old.node, 25_000));
  }
}
