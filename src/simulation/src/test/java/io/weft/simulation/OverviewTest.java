package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.am.coordinator.Event;
import io.weft.am.coordinator.Overview;
import io.weft.core.job.ContainerShape;
import io.weft.core.status.JobEvent;
import org.junit.Test;

/** What the page is told of a job. */
public class OverviewTest {
  @Test
  public void curvesAndTimelinesShowAKillAndOutliveTheMaster() {
    Job job = Job.training(Plan.of("sync"));
    job.crashAndAwait("worker-1");
    job.pass(6000);
    Overview before = overview(job);
    assertThat(before.past().curves()).containsOnlyKeys("loss", "rowsPerSecond", "validation");
    assertThat(before.rowsPerSecond()).isPositive();

    job.master().kill();
    job.succeeds();
    Overview.Past past = overview(job).past();
    assertThat(past.began()).isEqualTo(before.past().began());
    assertThat(past.curves().get("validation"))
        .hasSizeGreaterThan(5)
        .startsWith(before.past().curves().get("validation").get(0));
    assertThat(past.timelines().get("worker-1"))
        .extracting(Overview.Span::doing)
        .endsWith(Overview.Doing.RUNNING, Overview.Doing.DOWN, Overview.Doing.RUNNING);
    assertThat(past.timelines().get("worker-0"))
        .extracting(Overview.Span::doing)
        .doesNotContain(Overview.Doing.DOWN);
  }

  @Test
  public void theTimeLeftIsAboutRight() {
    Job job = Job.training(Plan.of("async"));
    job.pass(10_000);
    long expected = job.world.now() + 1000 * overview(job).secondsLeft();
    job.await(() -> job.world.status().progress() >= 1);

    assertThat(job.world.now()).isCloseTo(expected, within(4000L));
  }

  @Test
  public void aStragglerIsFlagged() {
    Job job = Job.training(Plan.of("sync"));
    job.worker("worker-2").slowness = 5;
    job.await(() -> overview(job).tasks().get("worker-2").speed() < 0.5);

    assertThat(overview(job).tasks().get("worker-0").speed()).isEqualTo(1);
  }

  @Test
  public void aWaitSaysWhatForAndWhy() {
    Job job = Job.training(Plan.of("async"));
    assertThat(job.world.status().waitingFor()).isEmpty();
    job.world.nodes.forEach(node -> node.full = true);
    job.master().post(new Event.RoomCounted(new ContainerShape(512, 3, 0)));
    job.agent("worker-1").exit(1);
    job.pass(2000);

    assertThat(job.world.status().waitingFor())
        .containsExactly(
            "YARN has yet to grant 1 worker container (1 GB, 1 core each). The queue has 512 MB, 3"
                + " cores left for this job.");
  }

  @Test
  public void aDoomedJobTakesACheckpointAndFails() {
    Job job = Job.training(Plan.of("async"));
    job.master().post(new Event.Doomed("The tokens expire."));

    assertThat(job.fails()).startsWith("The tokens expire. Stopped at step ");
    assertThat(job.messages(JobEvent.Type.CHECKPOINT)).hasSize(2);
  }

  private static Overview overview(Job job) {
    return job.master().coordinator().overview();
  }
}
