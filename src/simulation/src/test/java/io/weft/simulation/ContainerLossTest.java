package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import java.util.List;
import org.junit.Test;

/** A worker's container or node is lost. */
public class ContainerLossTest {
  private final Job job = Job.training(Plan.of("sync"));

  @Test
  public void trainingGoesOnWithFewerUntilANewContainerJoins() {
    String where = job.where("worker-2");
    Agent lost = job.agent("worker-2");
    job.faults.crowd(4, 10_000);

    job.faults.killContainer(lost);

    assertThat(job.await(() -> job.laneCounts().equals(List.of(3, 3, 0)))).isLessThan(1000);
    assertThat(job.awaitProgress()).isLessThan(1500);
    assertThat(job.status("worker-2").state()).isEqualTo(JobState.RECOVERING);
    job.await(() -> job.laneCounts().equals(List.of(2, 2, 2)));
    assertThat(job.agent("worker-2")).isNotSameAs(lost);
    job.succeeds();
    assertThat(job.restarted()).containsExactly("worker-2");
    assertThat(job.messages(JobEvent.Type.FAILURE))
        .containsExactly(
            where + " lost its container, which was killed by SIGKILL (exit code 137).");
    assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void aLostNodeIsNoticedLongBeforeYarnSaysSo() {
    String where = job.where("worker-2");

    job.faults.killNode(job.agent("worker-2").node, 40_000);

    assertThat(job.await(() -> job.laneCounts().equals(List.of(3, 3, 0)))).isBetween(7000L, 8200L);
    job.succeeds();
    assertThat(job.restarted()).containsExactly("worker-2");
    assertThat(job.messages(JobEvent.Type.FAILURE))
        .containsExactly(where + " had a container that was silent for 8 s (--heartbeat-timeout).");
  }
}
