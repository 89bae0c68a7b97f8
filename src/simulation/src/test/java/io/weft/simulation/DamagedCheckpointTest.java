package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import org.junit.Test;

/** A checkpoint is not as it was written. */
public class DamagedCheckpointTest {
  private static final String SECOND_SERVERS_FILE = "partitions-0512-1023";

  private final Job job = new Job(Plan.of("sync"));

  @Test
  public void allServersFallBackAloudToTheOneBefore() {
    job.awaitCheckpoints(2);
    StoredCheckpoint older = job.world.hdfs.checkpoints.get(0);
    StoredCheckpoint newest = job.world.hdfs.newest();
    job.faults.damage(newest, SECOND_SERVERS_FILE);

    job.process("server-0").crash();

    job.succeeds();
    assertThat(job.messages(JobEvent.Type.WARNING))
        .containsExactly(
            damage(newest, SECOND_SERVERS_FILE) + " Falling back to " + older.name() + ".");
    assertThat(job.messages(JobEvent.Type.RESTORE)).containsExactly(Job.rolledBackTo(older));
    assertThat(job.world.hdfs.setAside).containsExactly(newest.path);
  }

  @Test
  public void withNoneWholeTheJobFailsAndSoDoesTheNextSubmission() {
    job.awaitCheckpoints(2);
    StoredCheckpoint older = job.world.hdfs.checkpoints.get(0);
    job.faults.damage(older, SECOND_SERVERS_FILE);
    job.faults.damage(job.world.hdfs.newest(), StoredCheckpoint.MANIFEST);
    String cause =
        damage(older, SECOND_SERVERS_FILE)
            + "\nNo checkpoint is intact. Put one back, or use --overwrite to start afresh.";

    job.process("server-0").crash();

    assertThat(job.fails()).isEqualTo(cause);
    job.world.submit();
    assertThat(job.fails()).isEqualTo(cause);
    assertThat(job.world.hdfs.checkpoints).hasSize(2);
  }

  private static String damage(StoredCheckpoint checkpoint, String file) {
    return "Checkpoint file %s/%s is damaged: its checksum is wrong."
        .formatted(checkpoint.path, file);
  }
}
