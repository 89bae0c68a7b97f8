package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Result;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The README's first command. */
public class DemoIT {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void showsTwoRecoveriesAndTheModelsQuality() {
    try (Child demo =
        new Child(folder.getRoot().toPath(), Map.of(), List.of(Build.SCRIPT, "demo"))) {
      Result result = demo.result().expect(0);

      assertThat(result.out())
          .contains(
              "No row was lost", "worker-1: training stalled", "server-0: training stalled", "AUC");
    }
  }
}
