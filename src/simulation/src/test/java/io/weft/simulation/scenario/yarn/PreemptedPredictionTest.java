package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Assignment;
import io.weft.core.settings.Options;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.builtin.Dataset;
import io.weft.simulation.job.predict.PredictionJob;
import io.weft.simulation.scenario.Scenario;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** YARN takes a worker of {@code predict} back just after it has finished a lane. */
public class PreemptedPredictionTest {
  /** So many that the master answers the last of their reports only at its next tick. */
  private static final int WORKERS = 12;

  @Test
  public void aLaneWhoseReportWaitedForTheTickIsNotScoredAgain() {
    SimulationConfig config =
        new SimulationConfig(new PredictionJob(Dataset.even(WORKERS + 1, 1)))
            .with(Options.WORKERS, WORKERS);
    config.tick = 1000;
    Scenario scenario = new Scenario(config);
    List<Integer> ordered = new ArrayList<>();
    scenario.cluster.onAction =
        action -> {
          if (action instanceof Action.Send send
              && send.orders().assignment() instanceof Assignment.Predict predict) {
            ordered.addAll(predict.lanes());
          }
        };
    scenario.await(() -> !ordered.isEmpty());
    scenario.pass(300);
    assertThat(scenario.cluster.status().progress()).as("what the master has collected").isZero();
    scenario
        .master()
        .post(
            new Event.PreemptionNoticed(
                scenario.agent("worker-3").container.id, Duration.ofSeconds(15)));
    scenario.agent("worker-3").container.wantedBack = true;
    scenario.succeeds();
    assertThat(ordered).hasSize(WORKERS + 1).doesNotHaveDuplicates();
  }
}
