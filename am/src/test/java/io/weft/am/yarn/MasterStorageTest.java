package io.weft.am.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.checkpoint.Checkpoint;
import io.weft.checkpoint.CheckpointStore;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.Test;

public class MasterStorageTest {
  @Test
  public void aProgramsCheckpointOfTheFirstReleaseHasItsStepAndNoRows() throws IOException {
    CheckpointRef ref = MasterStorage.refTo(ofFirstRelease("program"));

    assertThat(ref.step()).isEqualTo(7);
    assertThat(ref.rowsPerEpoch()).isEmpty();
    assertThat(ref.batches()).isZero();
  }

  @Test
  public void aProgramsCheckpointOfTodayHasItsStepAndNoPosition() {
    Path path = new Path("checkpoint-0000000002");
    Checkpoint checkpoint =
        new Checkpoint(path, 2, 9, 0, null, List.of(), Map.of(), "{}", List.of());

    assertThat(MasterStorage.refTo(checkpoint))
        .isEqualTo(new CheckpointRef(path.toString(), 9, null));
  }

  @Test
  public void aModelsCheckpointOfTheFirstReleaseHasTheStepOfItsPosition() throws IOException {
    CheckpointRef ref = MasterStorage.refTo(ofFirstRelease("linear"));

    assertThat(ref.step()).isPositive().isEqualTo(ref.position().updates());
    assertThat(ref.rows()).isPositive();
  }

  private static Checkpoint ofFirstRelease(String job) throws IOException {
    File folder = new File("../src/fixtures/0.1.0/" + job + ".checkpoints/checkpoint-0000000001");
    return new CheckpointStore(new Configuration())
        .open(new Path(folder.getCanonicalFile().toURI()));
  }
}
