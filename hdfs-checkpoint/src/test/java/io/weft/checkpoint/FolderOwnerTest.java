package io.weft.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.Test;

public class FolderOwnerTest {
  @Test
  public void namesEachSettingThatDiffers() {
    Map<String, String> stored = Map.of("--rate", "0.2", "--l2", "1", "--seed", "1");

    assertThat(
            FolderOwner.differences(stored, Map.of("--rate", "0.5", "--seed", "1", "--depth", "3")))
        .containsExactly(
            "--depth was not set, is 3", "--l2 was 1, is not set", "--rate was 0.2, is 0.5");
    assertThat(FolderOwner.differences(stored, stored)).isEmpty();
  }
}
