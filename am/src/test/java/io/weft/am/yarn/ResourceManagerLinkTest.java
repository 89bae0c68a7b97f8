package io.weft.am.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Role;
import io.weft.core.settings.Settings;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.Test;

public class ResourceManagerLinkTest {
  private final Settings settings = new Settings(Map.of("weft.worker-gpus", "2"));
  private final Resource withoutGpus = Resource.newInstance(1024, 1);

  @Test
  public void aWorkersContainerThatLacksItsGpusEndsTheJob() {
    assertThat(ResourceManagerLink.judgeGrant("c", "n", Role.WORKER, withoutGpus, settings))
        .isInstanceOfSatisfying(
            Event.Aborted.class,
            aborted -> assertThat(aborted.reason()).contains("0 GPUs where 2", "yarn.io/gpu"));
  }

  @Test
  public void aServerNeedsNone() {
    assertThat(ResourceManagerLink.judgeGrant("c", "n", Role.SERVER, withoutGpus, settings))
        .isEqualTo(new Event.Granted("c", "n", Role.SERVER));
  }
}
