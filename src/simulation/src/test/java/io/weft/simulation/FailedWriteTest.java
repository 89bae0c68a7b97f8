package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import org.junit.Test;

/** The file system refuses writes. */
public class FailedWriteTest {
  private static final String REASON = "java.io.IOException: No DataNode takes the block";

  private final Job job = Job.training(Plan.of("sync"));

  @Test
  public void trainingGoesOnAndTheCheckpointIsTriedAgain() {
    job.faults.failWrites(4500, 100);

    job.succeeds();

    assertThat(job.restarted()).isEmpty();
    assertThat(job.messages(JobEvent.Type.WARNING))
        .containsExactly("A checkpoint failed and will be tried again: " + REASON);
  }

  @Test
  public void aLastCheckpointThatCannotBeWrittenFailsTheJob() {
    job.faults.failWrites(200_000, 100);

    assertThat(job.fails()).isEqualTo("The job's last checkpoint failed 6 times: " + REASON);
    assertThat(job.world.hdfs.checkpoints).hasSize(1);
  }
}
