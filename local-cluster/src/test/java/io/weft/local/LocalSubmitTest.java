package io.weft.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Map;
import org.junit.Test;

public class LocalSubmitTest {
  @Test
  public void leavesTheProgramsArgumentsAlone() {
    assertThat(LocalSubmit.isAskedFor(List.of("submit", "--", "run", "--local"))).isFalse();
    assertThat(LocalSubmit.withoutFlag(List.of("submit", "--local", "--", "run", "--local")))
        .containsExactly("submit", "--", "run", "--local");
  }

  @Test
  public void makesRoomForTheMostWorkersAndSpares() {
    Settings job =
        new Settings(
            Map.of("weft.workers", "1:4", "weft.worker-gpus", "2", "weft.worker-memory", "1000m"));
    assertThat(ClusterShape.fitting(job)).isEqualTo(new ClusterShape(1, 9 * 1024, 9, 10));
  }
}
