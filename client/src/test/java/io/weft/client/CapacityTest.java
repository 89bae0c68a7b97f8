package io.weft.client;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.weft.core.settings.Settings;
import java.util.List;
import org.junit.Test;

public class CapacityTest {
  private static final Capacity.Room NODE = new Capacity.Room(4096, 4, 2);
  private static final Capacity BY_MEMORY = new Capacity(NODE, 1, false);

  @Test
  public void aContainerOverTheMaximumIsRefusedWithBothNumbers() {
    assertThatThrownBy(() -> BY_MEMORY.checkMaximum(gang("worker-gpus=5").needs()))
        .hasMessageContainingAll("--worker-gpus is 5", "2 GPUs");
    assertThatThrownBy(() -> BY_MEMORY.checkMaximum(gang("master-memory=5g").needs()))
        .hasMessageContainingAll("--master-memory is 5120 MB", "4096 MB");
  }

  @Test
  public void oneNodeMustHaveAllThatAContainerNeeds() {
    List<Capacity.Room> nodes =
        List.of(new Capacity.Room(4096, 4, 0), new Capacity.Room(2048, 4, 2));
    assertThatThrownBy(() -> BY_MEMORY.checkNodes(gang("worker-gpus=1", "worker-memory=3g"), nodes))
        .hasMessageContainingAll("3 GB, 1 core, 1 GPU", "2 GB, 4 cores, 2 GPUs");
  }

  @Test
  public void theMasterAndServersTakeWhatWorkersLeave() {
    List<Capacity.Room> nodes = List.of(NODE, NODE);
    BY_MEMORY.checkNodes(gang("workers=2:9", "worker-memory=3g"), nodes);
    assertThatThrownBy(
            () ->
                BY_MEMORY.checkNodes(
                    gang("worker-memory=3g", "server-memory=1536m", "master-memory=512m"), nodes))
        .hasMessageContaining("at most 1 such worker");
  }

  @Test
  public void memoryIsRoundedUpAndCoresCountOnlyWhereTheyDo() {
    Capacity.Gang small = gang("workers=4", "worker-memory=512m");
    BY_MEMORY.checkNodes(small, List.of(NODE));
    assertThatThrownBy(() -> new Capacity(NODE, 1024, false).checkNodes(small, List.of(NODE)))
        .hasMessageContaining("at most 2");
    assertThatThrownBy(() -> new Capacity(NODE, 1, true).checkNodes(small, List.of(NODE)))
        .hasMessageContaining("at most 2");
  }

  @Test
  public void theMasterIsNotOnTheLabelledNodes() {
    BY_MEMORY.checkNodes(gang("workers=3", "node-label=ssd"), List.of(NODE));
  }

  @Test
  public void aQueueLimitCountsOnlyWhereItIsKnown() {
    Capacity.Gang gang = gang("workers=3", "worker-gpus=1");
    BY_MEMORY.checkNodes(gang, List.of());
    BY_MEMORY.checkQueue(gang, "q", new Capacity.Room(0, 0, 0));
    BY_MEMORY.checkQueue(gang, "q", new Capacity.Room(5120, 1, 3));
    assertThatThrownBy(() -> BY_MEMORY.checkQueue(gang, "q", new Capacity.Room(5120, 9, 2)))
        .hasMessageContainingAll("3 GPUs", "queue q", "2 GPUs");
  }

  @Test
  public void aUserGetsOneContainerMoreThanTheQueuesShareTimesItsFactor() {
    Capacity.Room cluster = new Capacity.Room(12288, 12, 6);
    Capacity.Room half = new Capacity.Room(6144, 6, 3);
    new UserLimit("q", half, 1).check(gang("workers=4", "worker-gpus=1"), cluster, 128);
    new UserLimit("q", half, 2).check(gang("workers=6", "worker-gpus=1"), cluster, 128);
    assertThatThrownBy(
            () ->
                new UserLimit("q", half, 1).check(gang("workers=5", "worker-gpus=1"), cluster, 128))
        .hasMessageContainingAll(
            "5 workers", "can have 4", "3 of 6 GPUs", "user-limit-factor is 1");
  }

  private static Capacity.Gang gang(String... options) {
    return Capacity.Gang.of(
        new Settings(
            Splitter.on(",")
                .withKeyValueSeparator('=')
                .split("weft." + String.join(",weft.", options))));
  }
}
