package io.weft.checkpoint;

import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.StoredFile;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.junit.Test;

public class ManifestTest {
  private static final Path FOLDER = new Path("/job/checkpoint-0000000001");

  @Test
  public void noticesEveryChangedBit() {
    byte[] whole = Manifest.encode(withState("{\"é\": 1}"));
    for (int bit = 0; bit < whole.length * 8; bit++) {
      byte[] changed = whole.clone();
      changed[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThatThrownBy(() -> Manifest.decode(FOLDER, changed))
          .isInstanceOf(DamagedCheckpointException.class);
    }
  }

  @Test
  public void aNewerVersionIsRefusedButIsNotDamage() {
    assertThatIOException()
        .isThrownBy(() -> Manifest.decode(FOLDER, Manifest.seal("\"version\": 2, \"files\": 0}")))
        .isNotInstanceOf(DamagedCheckpointException.class)
        .withMessageContaining("format version 2");
  }

  @Test
  public void refusesAStateThatWouldMakeItUnreadable() {
    for (String state : List.of("", "{\"a\":", "{} {}", "/* only a comment */")) {
      assertThatIllegalArgumentException().isThrownBy(() -> Manifest.encode(withState(state)));
    }
  }

  private static Checkpoint withState(String state) {
    return new Checkpoint(
        FOLDER,
        1,
        2,
        3,
        "checkpoint-0000000000",
        List.of("checkpoint-0000000000"),
        Map.of("--seed", "1"),
        state,
        List.of(new StoredFile("a", 0, "00000000")));
  }
}
