package io.weft.gpu;

import static io.weft.gpu.LeaseHolder.GPUS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class GpuSelectorTest {
  private static final Duration AMPLE = Duration.ofMinutes(2);

  @Rule public final TemporaryFolder locks = new TemporaryFolder();

  private final Map<String, GpuException> faults = new HashMap<>();
  private final List<String> checked = new ArrayList<>();
  private Set<String> assigned = Set.of();
  private Duration settling = Duration.ZERO;
  private int looksUntilVacant;
  private Runnable afterCheck = () -> {};

  @Test
  public void badAndBusyDevicesArePassedOverAndLeftUnlocked() throws GpuException {
    faults.put("GPU-0", new GpuException("It burns."));
    faults.put("GPU-2", GpuException.busy("It is full."));
    try (GpuLease lease = take(2)) {
      assertThat(LeaseHolder.uuids(lease)).isEqualTo("GPU-1,GPU-3");
      faults.clear();
      try (GpuLease rest = take(2)) {
        assertThat(LeaseHolder.uuids(rest)).isEqualTo("GPU-0,GPU-2");
      }
    }
  }

  @Test
  public void anotherJobsDeviceIsNotEvenChecked() throws GpuException {
    try (GpuLease other = GpuLease.take(GPUS, 3, locks.getRoot().toPath());
        GpuLease lease = take(1)) {
      assertThat(checked).containsExactly("GPU-3");
      assertRefused(1, true, "Weft tasks hold too many", "0 free");
      assertThat(other.gpus()).doesNotContainAnyElementsOf(lease.gpus());
    }
  }

  @Test
  public void aNodeIsBrokenOnlyIfItCouldNotServeWereItIdle() {
    faults.put("GPU-0", new GpuException("It burns."));
    faults.put("GPU-1", GpuException.busy("It is full."));
    assertRefused(3, true, "GPU-0: It burns. GPU-1: It is full.");
    assertRefused(4, false, "GPU-0: It burns.");
    assertRefused(5, false, "YARN granted 5, and CUDA shows 4");
  }

  @Test
  public void aDeviceThatItsLastUserIsStillLeavingIsWaitedFor() throws GpuException {
    settling = AMPLE;
    faults.put("GPU-0", GpuException.busy("It is full."));
    afterCheck = faults::clear;
    try (GpuLease lease = take(4)) {
      assertThat(lease.gpus()).isEqualTo(GPUS);
    }
  }

  @Test
  public void aTaskThatHasOutlivedItsAgentsLockIsWaitedFor() throws GpuException {
    settling = AMPLE;
    looksUntilVacant = 2;
    afterCheck = () -> assertThat(looksUntilVacant).isNegative();
    try (GpuLease lease = take(1)) {
      assertThat(checked).containsExactly(LeaseHolder.uuids(lease));
    }
  }

  @Test
  public void pastItsTimeoutItTriesNoFurtherDevice() {
    faults.put("GPU-0", new GpuException("It hung."));
    assertThatThrownBy(() -> selector().take(1, Duration.ZERO)).hasMessage("GPU-0: It hung.");
    assertThat(checked).containsExactly("GPU-0");
  }

  @Test
  public void theNodeManagersAssignmentIsNeverLeft() throws GpuException {
    assigned = Set.of("GPU-2");
    try (GpuLease lease = take(1)) {
      assertThat(LeaseHolder.uuids(lease)).isEqualTo("GPU-2");
    }
    faults.put("GPU-2", new GpuException("It burns."));
    assertRefused(1, false, "GPU-2: It burns.");
    assigned = Set.of("GPU-7");
    assertRefused(1, false, "assigned [GPU-7]");
  }

  @Test
  public void anAssignmentGoesByMinorNumberAndContainer() {
    String json =
        """
        {"gpuDeviceInformation": {"gpus": [{"minorNumber": 1, "uuid": "GPU-a"}, {"minorNumber": 0, "uuid": "GPU-b"}]},
         "assignedGpuDevices": [{"index": 0, "minorNumber": 1, "containerId": "mine"},
                                {"index": 1, "minorNumber": 0, "containerId": "other"}]}
        """;
    assertThat(NodeManagerAssignment.parse(json, "mine")).containsExactly("GPU-a");
    assertThat(NodeManagerAssignment.parse(json, "third")).isEmpty();
    assertThat(NodeManagerAssignment.parse("{}", "mine")).isEmpty();
  }

  private void assertRefused(int count, boolean busy, String... words) {
    assertThatThrownBy(() -> take(count))
        .isInstanceOfSatisfying(GpuException.class, e -> assertThat(e.isBusy()).isEqualTo(busy))
        .hasMessageContainingAll(words);
  }

  private GpuLease take(int count) throws GpuException {
    return selector().take(count, AMPLE);
  }

  private GpuSelector selector() {
    Driver driver =
        new Driver() {
          @Override
          public List<Gpu> list() {
            return GPUS;
          }

          @Override
          public boolean hasProcessOn(List<Gpu> gpus) {
            return looksUntilVacant-- > 0;
          }

          @Override
          public void check(Gpu gpu) throws GpuException {
            checked.add(gpu.uuid());
            GpuException fault = faults.get(gpu.uuid());
            afterCheck.run();
            if (fault != null) {
              throw fault;
            }
          }
        };
    return new GpuSelector(driver, () -> assigned, locks.getRoot().toPath(), settling);
  }
}
