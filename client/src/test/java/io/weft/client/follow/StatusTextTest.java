package io.weft.client.follow;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.Json;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import org.junit.Test;

public class StatusTextTest {
  private static final String ON_TIME = ",\"overdueCheckpoint\":null";

  private final String json = Json.write(JobStatus.bare("app", JobState.RUNNING, "", "training"));

  @Test
  public void anOverdueCheckpointIsShownBesideTheProgressAndWithItsReason() {
    JobStatus status =
        statusWith(",\"overdueCheckpoint\":{\"seconds\":150,\"reason\":\"it hangs\"}");

    assertThat(StatusText.line(status)).isEqualTo("training, checkpoint overdue");
    assertThat(StatusText.page(status))
        .contains("The next checkpoint was begun 2.5 min ago, and it hangs.");
  }

  @Test
  public void anOlderMastersStatusHasNoneOverdue() {
    assertThat(StatusText.page(statusWith(""))).doesNotContainIgnoringCase("overdue");
  }

  private JobStatus statusWith(String field) {
    assertThat(json).contains(ON_TIME);
    return Json.read(json.replace(ON_TIME, field), JobStatus.class).withTrackingUrl("url");
  }
}
