package io.weft.simulation.scenario.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** The file system refuses writes. */
public class FailedWriteTest {
  private static final String REASON = "java.io.IOException: No DataNode takes the block";

  private final Scenario scenario = Scenario.training(Scenario.gradient("sync"));

  @Test
  public void trainingGoesOnAndTheCheckpointIsTriedAgain() {
    scenario.faults.failWrites(4500, 100);

    scenario.succeeds();

    assertThat(scenario.restarted()).isEmpty();
    assertThat(scenario.messages(JobEvent.Type.WARNING))
        .containsExactly("A checkpoint failed and will be tried again: " + REASON);
  }

  @Test
  public void aLastCheckpointThatCannotBeWrittenFailsTheJob() {
    scenario.faults.failWrites(200_000, 100);

    assertThat(scenario.fails()).isEqualTo("The job's last checkpoint failed 6 times: " + REASON);
    assertThat(scenario.cluster.hdfs.checkpoints).hasSize(1);
  }
}
