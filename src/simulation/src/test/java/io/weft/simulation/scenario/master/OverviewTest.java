package io.weft.simulation.scenario.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.Overview;
import io.weft.core.job.ContainerShape;
import io.weft.core.status.JobEvent;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** What the page is told of a job. */
public class OverviewTest {
  @Test
  public void curvesAndTimelinesShowAKillAndOutliveTheMaster() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));
    scenario.crashAndAwait("worker-1");
    scenario.pass(6000);
    Overview before = overview(scenario);
    assertThat(before.past().curves()).containsOnlyKeys("loss", "rowsPerSecond", "validation");
    assertThat(before.rowsPerSecond()).isPositive();

    scenario.master().kill();
    scenario.succeeds();
    Overview.Past past = overview(scenario).past();
    assertThat(past.began()).isEqualTo(before.past().began());
    assertThat(past.curves().get("validation"))
        .hasSizeGreaterThan(5)
        .startsWith(before.past().curves().get("validation").get(0));
    assertThat(past.timelines().get("worker-1"))
        .extracting(Overview.Span::doing)
        .endsWith(
            Overview.TaskActivity.RUNNING,
            Overview.TaskActivity.DOWN,
            Overview.TaskActivity.RUNNING);
    assertThat(past.timelines().get("worker-0"))
        .extracting(Overview.Span::doing)
        .doesNotContain(Overview.TaskActivity.DOWN);
  }

  @Test
  public void theTimeLeftIsAboutRight() {
    Scenario scenario = Scenario.training(Scenario.gradient("async"));
    scenario.pass(10_000);
    long expected = scenario.cluster.now() + 1000 * overview(scenario).secondsLeft();
    scenario.await(() -> scenario.cluster.status().progress() >= 1);

    assertThat(scenario.cluster.now()).isCloseTo(expected, within(4000L));
  }

  @Test
  public void aStragglerIsFlagged() {
    Scenario scenario = Scenario.training(Scenario.gradient("sync"));
    scenario.worker("worker-2").slowness = 5;
    scenario.await(() -> overview(scenario).tasks().get("worker-2").speed() < 0.5);

    assertThat(overview(scenario).tasks().get("worker-0").speed()).isEqualTo(1);
  }

  @Test
  public void aWaitSaysWhatForAndWhy() {
    Scenario scenario = Scenario.training(Scenario.gradient("async"));
    assertThat(scenario.cluster.status().waitingFor()).isEmpty();
    scenario.cluster.nodes.forEach(node -> node.full = true);
    scenario.master().post(new Event.HeadroomReported(new ContainerShape(512, 3, 0)));
    scenario.agent("worker-1").exit(1);
    scenario.pass(2000);

    assertThat(scenario.cluster.status().waitingFor())
        .containsExactly(
            "YARN has yet to grant 1 worker container (1 GB, 1 core each). The queue has 512 MB, 3"
                + " cores left for this job.");
  }

  @Test
  public void aDoomedJobTakesACheckpointAndFails() {
    Scenario scenario = Scenario.training(Scenario.gradient("async"));
    scenario.master().post(new Event.FailureForeseen("The tokens expire."));

    assertThat(scenario.fails()).startsWith("The tokens expire. Stopped at step ");
    assertThat(scenario.messages(JobEvent.Type.CHECKPOINT)).hasSize(2);
  }

  private static Overview overview(Scenario scenario) {
    return scenario.master().coordinator().overview();
  }
}
