package io.weft.simulation.scenario.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** A task has spent its restarts. */
public class RestartsSpentTest {
  private static final String KILLED = " was killed by SIGKILL (exit code 137)";

  private final SimulationConfig config = Scenario.gradient("sync").with(Options.MAX_RESTARTS, 1);

  @Test
  public void theJobGoesOnWithoutAWorker() {
    Scenario scenario = Scenario.training(config);
    scenario.crashAndAwait("worker-1");
    SimulatedAgent agent = scenario.agent("worker-1");

    scenario.process("worker-1").crash();

    scenario.await(() -> !agent.isAlive());
    scenario.succeeds();
    assertThat(scenario.status("worker-1").state()).isEqualTo(JobState.FAILED);
    assertThat(scenario.restarted()).containsExactly("worker-1");
    assertThat(scenario.messages(JobEvent.Type.RESCALE))
        .contains("worker-1 is not restarted (--max-restarts is 1), which leaves 2 workers.");
  }

  @Test
  public void theJobFailsWithoutItsLastWorker() {
    Scenario scenario = Scenario.training(config.with(Options.WORKERS, 1));
    String where = scenario.where("worker-0");
    scenario.crashAndAwait("worker-0");

    scenario.process("worker-0").crash();

    assertThat(scenario.fails().lines())
        .containsExactly(
            where + KILLED + ", its failure number 2 within an hour.",
            "No worker is left: --max-restarts is 1.",
            "The first failure: " + where + KILLED + ".");
  }

  @Test
  public void theJobFailsAtOnceWhenAllWorkersHangTogether() {
    Scenario scenario = Scenario.training(config.with(Options.MAX_RESTARTS, 0));
    long began = scenario.cluster.now();

    for (int i = 0; i < 3; i++) {
      scenario.faults.freeze(scenario.process("worker-" + i), 100_000);
    }

    assertThat(scenario.fails()).contains("No worker is left", "was silent for");
    assertThat(scenario.cluster.now() - began).isLessThan(30_000);
  }

  @Test
  public void theJobFailsWithoutAServer() {
    Scenario scenario = Scenario.training(config);
    String where = scenario.where("server-1");
    scenario.crashAndAwait("server-1");

    scenario.process("server-1").crash(Failure.outOfMemory("heap", Role.SERVER));

    assertThat(scenario.fails().lines())
        .containsExactly(
            where
                + " ran out of heap, its failure number 2 within an hour. Raise --server-memory, or"
                + " spread the model over more --servers.",
            "The job cannot go on without it: --max-restarts is 1.",
            "The first failure: " + where + KILLED + ".");
    assertThat(scenario.cluster.hdfs.checkpoints).isNotEmpty();
  }

  @Test
  public void aFailureIsForgottenAfterAnHour() {
    config.batchTime = 8000;
    config.allowance = 7_200_000;
    config.tick = 500;
    Scenario scenario = Scenario.training(config.with(Options.CHECKPOINT_EVERY, "1m"));
    scenario.crashAndAwait("server-1");
    scenario.pass(3_600_000);

    scenario.crashAndAwait("server-1");

    scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("server-1", "server-1");
  }
}
