package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** YARN takes a container back. No restart is allowed here, so any charge would show. */
public class PreemptionTest {
  private static final String GIVEN_BACK = " was given back to YARN, which is preempting it.";

  private final Job job = Job.training(Plan.of("sync").with(Options.MAX_RESTARTS, 0));

  @Test
  public void aWorkerIsGivenBackAfterACheckpoint() {
    String where = job.where("worker-1");
    Agent agent = job.agent("worker-1");

    job.faults.preempt(agent.lease, 15_000);

    assertThat(job.await(() -> !agent.isAlive())).isLessThan(1000);
    assertThat(job.world.hdfs.checkpoints).hasSize(2);
    job.succeeds();
    assertThat(job.restarted()).containsExactly("worker-1");
    assertThat(job.messages(JobEvent.Type.FAILURE)).containsExactly(where + GIVEN_BACK);
    assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void aServerGoesBackOnlyToTheCheckpointThatTheNoticeCaused() {
    String where = job.where("server-1");
    long step = job.world.status().step();

    job.faults.preempt(job.agent("server-1").lease, 15_000);

    job.awaitEvents(JobEvent.Type.RESTORE, 1);
    StoredCheckpoint last = job.world.hdfs.newest();
    assertThat(last.position.updates()).isGreaterThanOrEqualTo(step);
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.FAILURE)).containsExactly(where + GIVEN_BACK);
    assertThat(job.messages(JobEvent.Type.RESTORE)).containsExactly(Job.rolledBackTo(last));
  }

  @Test
  public void withoutNoticeItCostsNoBudgetHoweverOften() {
    List<String> expected = new ArrayList<>();
    for (int round = 1; round <= 4; round++) {
      expected.add(job.where("server-0") + " was preempted by YARN.");
      job.faults.preempt(job.agent("server-0").lease, 0);
      job.awaitEvents(JobEvent.Type.RESTORE, round);
    }

    assertThat(job.world.application().blacklist()).isEmpty();
    job.succeeds();
    assertThat(job.messages(JobEvent.Type.FAILURE)).isEqualTo(expected);
  }

  @Test
  public void aTaskThatDiesOfYarnsSignalBeforeYarnSaysWhyCostsNoBudget() {
    job.faults.failWrites(3000, 100);
    job.faults.preempt(job.agent("server-0").lease, 2000);
    job.pass(1950);

    job.process("server-0").kill();

    job.succeeds();
    assertThat(job.restarted()).containsExactly("server-0");
  }
}
