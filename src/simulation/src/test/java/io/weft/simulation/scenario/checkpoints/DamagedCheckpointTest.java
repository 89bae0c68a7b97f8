package io.weft.simulation.scenario.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobEvent;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.scenario.Scenario;
import org.junit.Test;

/** A checkpoint is not as it was written. */
public class DamagedCheckpointTest {
  private static final String SECOND_SERVERS_FILE = "partitions-0512-1023";

  private final Scenario scenario = new Scenario(Scenario.gradient("sync"));

  @Test
  public void allServersFallBackAloudToTheOneBefore() {
    scenario.awaitCheckpoints(2);
    StoredCheckpoint older = scenario.cluster.hdfs.checkpoints.get(0);
    StoredCheckpoint newest = scenario.cluster.hdfs.newest();
    scenario.faults.damage(newest, SECOND_SERVERS_FILE);

    scenario.process("server-0").crash();

    scenario.succeeds();
    assertThat(scenario.messages(JobEvent.Type.WARNING))
        .containsExactly(
            damage(newest, SECOND_SERVERS_FILE) + " Falling back to " + older.name() + ".");
    assertThat(scenario.messages(JobEvent.Type.RESTORE))
        .containsExactly(Scenario.rolledBackTo(older));
    assertThat(scenario.cluster.hdfs.setAside).containsExactly(newest.path);
  }

  @Test
  public void withNoneWholeTheJobFailsAndSoDoesTheNextSubmission() {
    scenario.awaitCheckpoints(2);
    StoredCheckpoint older = scenario.cluster.hdfs.checkpoints.get(0);
    scenario.faults.damage(older, SECOND_SERVERS_FILE);
    scenario.faults.damage(scenario.cluster.hdfs.newest(), StoredCheckpoint.MANIFEST);
    String cause =
        damage(older, SECOND_SERVERS_FILE)
            + "\nNo checkpoint is intact. Put one back, or use --overwrite to start afresh.";

    scenario.process("server-0").crash();

    assertThat(scenario.fails()).isEqualTo(cause);
    scenario.cluster.submit();
    assertThat(scenario.fails()).isEqualTo(cause);
    assertThat(scenario.cluster.hdfs.checkpoints).hasSize(2);
  }

  private static String damage(StoredCheckpoint checkpoint, String file) {
    return "Checkpoint file %s/%s is damaged: its checksum is wrong."
        .formatted(checkpoint.path, file);
  }
}
