package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.Event;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import org.junit.Test;

/** YARN refuses a request, because no live node is large enough. */
public class OversizedRequestTest {
  private static final String TOO_LARGE = "No live node is large enough for a server's container.";

  private final Plan plan = Plan.of("sync").with(Options.START_TIMEOUT, "1m");

  @Test
  public void aJobThatNeverFittedFailsAtOnceAndNamesTheOption() {
    Job job = new Job(plan);

    refuseFor(job, 50_000);

    assertThat(job.fails()).startsWith(TOO_LARGE).contains("--wait-for-nodes");
    assertThat(job.world.now()).isLessThan(5000);
  }

  @Test
  public void oneThatWaitsForNodesRunsWhenTheyCome() {
    Job job = new Job(plan.with(Options.WAIT_FOR_NODES, true));

    refuseFor(job, 50_000);

    job.pass(40_000);
    assertThat(job.world.status().waitingFor()).anyMatch(reason -> reason.startsWith(TOO_LARGE));
    job.succeeds();
  }

  @Test
  public void itWaitsNoLongerThanTheStartTimeout() {
    Job job = new Job(plan.with(Options.WAIT_FOR_NODES, true));

    refuseFor(job, 100_000);

    assertThat(job.fails())
        .contains("waited 60 s (--start-timeout)", TOO_LARGE)
        .doesNotContain("queue");
  }

  @Test
  public void aRunningJobOutlastsTheAbsenceOfItsLargeNode() {
    Job job = Job.training(plan);

    job.faults.killContainer(job.agent("server-0"));
    refuseFor(job, 50_000);

    job.succeeds();
    assertThat(job.restarted()).containsExactly("server-0");
  }

  private static void refuseFor(Job job, long time) {
    job.faults.crowd(0, time);
    job.await(() -> true);
    job.master().post(new Event.RequestTooLarge(Role.SERVER, "It is too large."));
    job.world.scheduler.after(
        time, () -> job.master().post(new Event.RequestAccepted(Role.SERVER)));
  }
}
