package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import org.junit.Test;

/** A server dies. */
public class ServerDeathTest {
  @Test
  public void everyServerLoadsTheLastCheckpointAndTheWorkersStay() {
    Job job = Job.training(Plan.of("sync"));
    StoredCheckpoint last = job.world.hdfs.newest();
    Agent agent = job.agent("server-1");
    long generation = job.server("server-0").generation();
    assertThat(job.world.status().step()).isGreaterThan(last.position.updates());

    job.process("server-1").crash();

    job.await(() -> job.world.status().state() == JobState.RECOVERING);
    job.awaitEvents(JobEvent.Type.RESTORE, 1);
    job.await(() -> job.world.status().step() == last.position.updates());
    assertThat(job.agent("server-1")).isSameAs(agent);
    assertThat(job.server("server-0").generation())
        .isGreaterThan(generation)
        .isEqualTo(job.server("server-1").generation());
    job.succeeds();
    assertThat(job.restarted()).containsExactly("server-1");
    assertThat(job.messages(JobEvent.Type.RESTORE)).containsExactly(Job.rolledBackTo(last));
  }

  @Test
  public void oneThatLostItsContainerIsReplaced() {
    Job job = Job.training(Plan.of("async"));
    StoredCheckpoint last = job.world.hdfs.newest();

    job.faults.killContainer(job.agent("server-0"));

    job.succeeds();
    assertThat(job.restarted()).containsExactly("server-0");
    assertThat(job.messages(JobEvent.Type.RESTORE)).containsExactly(Job.rolledBackTo(last));
  }

  @Test
  public void beforeTheFirstCheckpointTrainingStartsOverAloud() {
    Job job = new Job(Plan.of("sync"));
    job.await(() -> job.world.status().step() > 3);

    job.process("server-0").crash();

    job.succeeds();
    assertThat(job.messages(JobEvent.Type.RESTORE))
        .containsExactly("There is no checkpoint yet, so training starts over.");
  }

  @Test
  public void duringValidationItCostsNoTraining() {
    Job job = new Job(Plan.of("sync"));
    job.await(() -> job.world.status().activity().equals("validating"));
    StoredCheckpoint last = job.world.hdfs.newest();

    job.process("server-0").crash();

    job.succeeds();
    assertThat(last.position.updates()).isEqualTo(240);
    assertThat(job.messages(JobEvent.Type.RESTORE)).containsExactly(Job.rolledBackTo(last));
  }
}
