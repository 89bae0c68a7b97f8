package io.weft.simulation.scenario.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** Fast workers meet a slow server. */
public class SlowServerTest {
  @Test
  public void aWorkerRunsAtMostTwoBatchesAheadOfIt() {
    SimulationConfig config = Scenario.gradient("async");
    config.batchTime = 20;
    Scenario scenario = Scenario.training(config);
    SimulatedWorker worker = scenario.worker("worker-0");
    int before = worker.batches();
    assertThat(before).isPositive();

    scenario.faults.freeze(scenario.process("server-1"), 3000);
    scenario.pass(2900);

    assertThat(worker.batches() - before).isBetween(0, 2);
    scenario.succeeds();
    assertThat(scenario.restarted()).isEmpty();
  }
}
