package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.Action;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobStatus;
import java.util.List;
import org.junit.Test;

/** The file system is slow, hangs or keeps failing, while training goes on. */
public class OverdueCheckpointTest {
  private static final String OVERDUE = "A checkpoint is overdue";

  private final Plan plan = Plan.of("sync").with(Options.PROGRESS_TIMEOUT, "40s");

  @Test
  public void aFolderThatIsNeverMadeIsShownAndThenTriedAgain() {
    assertHangIsShownAndOvercome(
        Action.MakeFolder.class, "the file system has not made its folder");
  }

  @Test
  public void aCommitThatNeverEndsIsShownAndThenTriedAgain() {
    assertHangIsShownAndOvercome(Action.Commit.class, "the file system has not committed it");
  }

  @Test
  public void triesThatKeepFailingAreOneOverdueCheckpoint() {
    Job job = Job.training(plan);

    job.faults.failWrites(45_000, 100);

    job.await(() -> overdue(job) != null && overdue(job).reason().contains("No DataNode"));
    job.succeeds();
    assertThat(warnings(job)).hasSize(1);
  }

  @Test
  public void aLongIntervalIsNotOverdue() {
    Job job = new Job(plan.with(Options.CHECKPOINT_EVERY, "1h"));

    job.succeeds();

    assertThat(warnings(job)).isEmpty();
  }

  private void assertHangIsShownAndOvercome(Class<? extends Action> type, String reason) {
    Job job = Job.training(plan);
    long saved = job.world.status().checkpoint().step();

    job.master().storage.hangOnNext(type);

    assertThat(job.await(() -> overdue(job) != null)).isBetween(30_000L, 36_000L);
    assertThat(overdue(job).reason()).isEqualTo(reason);
    assertThat(overdue(job).seconds()).isBetween(30L, 31L);
    job.await(() -> job.world.status().checkpoint().step() > saved);
    assertThat(overdue(job)).isNull();
    job.succeeds();
    assertThat(warnings(job)).singleElement().asString().contains("s ago, and " + reason);
  }

  private static JobStatus.OverdueCheckpoint overdue(Job job) {
    return job.world.status().overdueCheckpoint();
  }

  private static List<String> warnings(Job job) {
    return job.messages(JobEvent.Type.WARNING).stream()
        .filter(message -> message.startsWith(OVERDUE))
        .toList();
  }
}
