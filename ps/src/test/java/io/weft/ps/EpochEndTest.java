package io.weft.ps;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.TaskState;
import io.weft.core.settings.Options;
import io.weft.core.training.Schedule;
import io.weft.ps.ServerFixture.Client;
import org.junit.Test;

/** The servers of a job that stops early, where a lane waits at an epoch's end for the others. */
public class EpochEndTest {
  @Test
  public void serversReportAnEpochsEndFromItsLastStepUntilTheNext() {
    ServerFixture fixture = fixture(1, 1);
    Client worker = fixture.claim(1, 0);
    worker.push(0, 0, 1, 1);
    assertThat(fixture.stages).containsOnly(new TaskState.Stage.Serving());
    worker.push(0, 1, 1, 1);
    assertThat(fixture.stages).containsOnly(new TaskState.Stage.EpochEnded(1));
    worker.push(0, 2, 1, 1);
    assertThat(fixture.stages).containsOnly(new TaskState.Stage.Serving());
    worker.push(0, 3, 1, 1);
    assertThat(fixture.stages).containsOnly(new TaskState.Stage.Finished());
  }

  @Test
  public void aQuorumDoesNotWaitForLanesThatHaveEndedTheEpoch() {
    ServerFixture fixture = fixture(0.67, 3);
    Client quick = fixture.claim(1, 0, 1);
    Client slow = fixture.claim(1, 2);
    for (int batch = 0; batch < 2; batch++) {
      quick.push(0, batch, 1, 1);
      quick.push(1, batch, 1, 1);
    }
    slow.push(2, 0, 1, 1);
    assertThat(fixture.stages).containsOnly(new TaskState.Stage.Serving());
    slow.push(2, 1, 1, 1);
    assertThat(slow.answers).isEqualTo(2);
    assertThat(fixture.stages).containsOnly(new TaskState.Stage.EpochEnded(1));

    slow.push(2, 2, 1, 1);
    assertThat(fixture.rows()).as("the next epoch needs a quorum again").containsOnly(6L);
    quick.push(0, 2, 1, 1);
    assertThat(fixture.rows()).containsOnly(8L);
    assertThat(fixture.sum()).isEqualTo(8);
  }

  /** Two epochs of two batches. */
  private static ServerFixture fixture(double quorum, int lanes) {
    return new ServerFixture(
            ServerFixture.TABLES,
            3,
            ServerFixture.settings("sync", quorum).with(Options.PATIENCE, "1"),
            new Schedule(lanes, 2, 2, 1000))
        .serving();
  }
}
