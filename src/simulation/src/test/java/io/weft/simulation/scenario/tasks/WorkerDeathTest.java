package io.weft.simulation.scenario.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import org.junit.Test;

/** A worker's process dies. */
public class WorkerDeathTest {
  private final Scenario scenario = Scenario.training(Scenario.gradient("sync"));

  @Test
  public void itRestartsInPlaceWhileTheSurvivorsTakeItsLanes() {
    SimulatedAgent agent = scenario.agent("worker-1");
    List<Integer> keptBySurvivor = scenario.status("worker-0").lanes();

    scenario.process("worker-1").crash();

    assertThat(scenario.await(() -> scenario.laneCounts().equals(List.of(3, 0, 3))))
        .isLessThan(100);
    assertThat(scenario.status("worker-0").lanes()).containsAll(keptBySurvivor);
    scenario.await(() -> scenario.laneCounts().equals(List.of(2, 2, 2)));
    assertThat(scenario.agent("worker-1")).isSameAs(agent);
    Summary summary = scenario.succeeds();
    assertThat(scenario.restarted()).containsExactly("worker-1");
    assertThat(scenario.messages(JobEvent.Type.FAILURE))
        .containsExactly(scenario.where("worker-1") + " was killed by SIGKILL (exit code 137).");
    assertThat(scenario.messages(JobEvent.Type.RESCALE))
        .containsExactly(
            "The lanes of worker-1 moved; training goes on with 2 workers.",
            "worker-1 joined, with 2 lanes.");
    assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
    assertThat(summary.recoveries()).extracting(Summary.Recovery::task).containsExactly("worker-1");
    assertThat(summary.recoveries().get(0).stalledMillis()).isBetween(1L, 1000L);
  }

  @Test
  public void aStepThatReachedOnlyOneServerIsFinishedWithTheSameWeights() {
    SimulatedWorker worker = scenario.worker("worker-1");
    worker.afterSending(1, worker::crash);

    scenario.succeeds();

    assertThat(scenario.restarted()).containsExactly("worker-1");
    assertThat(scenario.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void anotherWorkerTakesTheExportOver() {
    scenario.await(() -> scenario.cluster.status().activity().equals("writing the model"));

    scenario.process("worker-0").crash();

    scenario.succeeds();
    assertThat(scenario.cluster.hdfs.model())
        .containsOnlyKeys("model.json", "weights.safetensors", "state-1-of-2", "state-2-of-2");
  }
}
