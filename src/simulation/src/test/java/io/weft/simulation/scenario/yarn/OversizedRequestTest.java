package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** YARN refuses a request, because no live node is large enough. */
public class OversizedRequestTest {
  private static final String TOO_LARGE = "No live node is large enough for a server's container.";

  private final SimulationConfig config =
      Scenario.gradient("sync").with(Options.START_TIMEOUT, "1m");

  @Test
  public void aJobThatNeverFittedFailsAtOnceAndNamesTheOption() {
    Scenario scenario = new Scenario(config);

    refuseFor(scenario, 50_000);

    assertThat(scenario.fails()).startsWith(TOO_LARGE).contains("--wait-for-nodes");
    assertThat(scenario.cluster.now()).isLessThan(5000);
  }

  @Test
  public void oneThatWaitsForNodesRunsWhenTheyCome() {
    Scenario scenario = new Scenario(config.with(Options.WAIT_FOR_NODES, true));

    refuseFor(scenario, 50_000);

    scenario.pass(40_000);
    assertThat(scenario.cluster.status().waitingFor())
        .anyMatch(reason -> reason.startsWith(TOO_LARGE));
    scenario.succeeds();
  }

  @Test
  public void itWaitsNoLongerThanTheStartTimeout() {
    Scenario scenario = new Scenario(config.with(Options.WAIT_FOR_NODES, true));

    refuseFor(scenario, 100_000);

    assertThat(scenario.fails())
        .contains("waited 60 s (--start-timeout)", TOO_LARGE)
        .doesNotContain("queue");
  }

  @Test
  public void aRunningJobOutlastsTheAbsenceOfItsLargeNode() {
    Scenario scenario = Scenario.training(config);

    scenario.faults.killContainer(scenario.agent("server-0"));
    refuseFor(scenario, 50_000);

    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("server-0");
  }

  private static void refuseFor(Scenario scenario, long time) {
    scenario.faults.crowd(0, time);
    scenario.await(() -> true);
    scenario.master().post(new Event.RequestTooLarge(Role.SERVER, "It is too large."));
    scenario.cluster.scheduler.after(
        time, () -> scenario.master().post(new Event.RequestAccepted(Role.SERVER)));
  }
}
