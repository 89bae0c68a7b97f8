package io.weft.client.yarn;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.weft.core.settings.Settings;
import java.util.List;
import org.junit.Test;

public class ClusterCapacityTest {
  private static final ClusterCapacity.Resources NODE = new ClusterCapacity.Resources(4096, 4, 2);
  private static final ClusterCapacity BY_MEMORY = new ClusterCapacity(NODE, 1, false);

  @Test
  public void aContainerOverTheMaximumIsRefusedWithBothNumbers() {
    assertThatThrownBy(() -> BY_MEMORY.checkMaximum(required("worker-gpus=5").groups()))
        .hasMessageContainingAll("--worker-gpus is 5", "2 GPUs");
    assertThatThrownBy(() -> BY_MEMORY.checkMaximum(required("master-memory=5g").groups()))
        .hasMessageContainingAll("--master-memory is 5120 MB", "4096 MB");
  }

  @Test
  public void oneNodeMustHaveAllThatAContainerNeeds() {
    List<ClusterCapacity.Resources> nodes =
        List.of(
            new ClusterCapacity.Resources(4096, 4, 0), new ClusterCapacity.Resources(2048, 4, 2));
    assertThatThrownBy(
            () -> BY_MEMORY.checkNodes(required("worker-gpus=1", "worker-memory=3g"), nodes))
        .hasMessageContainingAll("3 GB, 1 core, 1 GPU", "2 GB, 4 cores, 2 GPUs");
  }

  @Test
  public void theMasterAndServersTakeWhatWorkersLeave() {
    List<ClusterCapacity.Resources> nodes = List.of(NODE, NODE);
    BY_MEMORY.checkNodes(required("workers=2:9", "worker-memory=3g"), nodes);
    assertThatThrownBy(
            () ->
                BY_MEMORY.checkNodes(
                    required("worker-memory=3g", "server-memory=1536m", "master-memory=512m"),
                    nodes))
        .hasMessageContaining("at most 1 such worker");
  }

  @Test
  public void memoryIsRoundedUpAndCoresCountOnlyWhereTheyDo() {
    ClusterCapacity.RequiredContainers small = required("workers=4", "worker-memory=512m");
    BY_MEMORY.checkNodes(small, List.of(NODE));
    assertThatThrownBy(
            () -> new ClusterCapacity(NODE, 1024, false).checkNodes(small, List.of(NODE)))
        .hasMessageContaining("at most 2");
    assertThatThrownBy(() -> new ClusterCapacity(NODE, 1, true).checkNodes(small, List.of(NODE)))
        .hasMessageContaining("at most 2");
  }

  @Test
  public void theMasterIsNotOnTheLabelledNodes() {
    BY_MEMORY.checkNodes(required("workers=3", "node-label=ssd"), List.of(NODE));
  }

  @Test
  public void aQueueLimitCountsOnlyWhereItIsKnown() {
    ClusterCapacity.RequiredContainers required = required("workers=3", "worker-gpus=1");
    BY_MEMORY.checkNodes(required, List.of());
    BY_MEMORY.checkQueue(required, "q", new ClusterCapacity.Resources(0, 0, 0));
    BY_MEMORY.checkQueue(required, "q", new ClusterCapacity.Resources(5120, 1, 3));
    assertThatThrownBy(
            () -> BY_MEMORY.checkQueue(required, "q", new ClusterCapacity.Resources(5120, 9, 2)))
        .hasMessageContainingAll("3 GPUs", "queue q", "2 GPUs");
  }

  @Test
  public void aUserGetsOneContainerMoreThanTheQueuesShareTimesItsFactor() {
    ClusterCapacity.Resources cluster = new ClusterCapacity.Resources(12288, 12, 6);
    ClusterCapacity.Resources half = new ClusterCapacity.Resources(6144, 6, 3);
    new UserLimit("q", half, 1).check(required("workers=4", "worker-gpus=1"), cluster, 128);
    new UserLimit("q", half, 2).check(required("workers=6", "worker-gpus=1"), cluster, 128);
    assertThatThrownBy(
            () ->
                new UserLimit("q", half, 1)
                    .check(required("workers=5", "worker-gpus=1"), cluster, 128))
        .hasMessageContainingAll(
            "5 workers", "can have 4", "3 of 6 GPUs", "user-limit-factor is 1");
  }

  private static ClusterCapacity.RequiredContainers required(String... options) {
    return ClusterCapacity.RequiredContainers.of(
        new Settings(
            Splitter.on(",")
                .withKeyValueSeparator('=')
                .split("weft." + String.join(",weft.", options))));
  }
}
