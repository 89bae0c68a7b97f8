package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import io.weft.core.status.Summary;
import java.util.List;
import org.junit.Test;

/** A worker's process dies. */
public class WorkerDeathTest {
  private final Job job = Job.training(Plan.of("sync"));

  @Test
  public void itRestartsInPlaceWhileTheSurvivorsTakeItsLanes() {
    Agent agent = job.agent("worker-1");
    List<Integer> keptBySurvivor = job.status("worker-0").lanes();

    job.process("worker-1").crash();

    assertThat(job.await(() -> job.laneCounts().equals(List.of(3, 0, 3)))).isLessThan(100);
    assertThat(job.status("worker-0").lanes()).containsAll(keptBySurvivor);
    job.await(() -> job.laneCounts().equals(List.of(2, 2, 2)));
    assertThat(job.agent("worker-1")).isSameAs(agent);
    Summary summary = job.succeeds();
    assertThat(job.restarted()).containsExactly("worker-1");
    assertThat(job.messages(JobEvent.Type.FAILURE))
        .containsExactly(job.where("worker-1") + " was killed by SIGKILL (exit code 137).");
    assertThat(job.messages(JobEvent.Type.RESCALE))
        .containsExactly(
            "The lanes of worker-1 moved; training goes on with 2 workers.",
            "worker-1 joined, with 2 lanes.");
    assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
    assertThat(summary.recoveries()).extracting(Summary.Recovery::task).containsExactly("worker-1");
    assertThat(summary.recoveries().get(0).stalledMillis()).isBetween(1L, 1000L);
  }

  @Test
  public void aStepThatReachedOnlyOneServerIsFinishedWithTheSameWeights() {
    WorkerProgram worker = job.worker("worker-1");
    worker.afterSending(1, worker::crash);

    job.succeeds();

    assertThat(job.restarted()).containsExactly("worker-1");
    assertThat(job.messages(JobEvent.Type.RESTORE)).isEmpty();
  }

  @Test
  public void anotherWorkerTakesTheExportOver() {
    job.await(() -> job.world.status().activity().equals("writing the model"));

    job.process("worker-0").crash();

    job.succeeds();
    assertThat(job.world.hdfs.model()).containsOnlyKeys("model.json", "weights.safetensors");
  }
}
