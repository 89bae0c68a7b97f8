package io.weft.gpu;

import static io.weft.gpu.LeaseHolder.GPUS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class GpuLeaseTest {
  @Rule public final TemporaryFolder temporary = new TemporaryFolder();

  private Path locks;

  @Before
  public void nameTheLockFolder() {
    locks = temporary.getRoot().toPath().resolve("locks");
  }

  @Test
  public void twoProcessesThatRaceBothGetTwoOfFour() throws IOException {
    try (LeaseHolder first = new LeaseHolder(locks, 2);
        LeaseHolder second = new LeaseHolder(locks, 2)) {
      first.go();
      second.go();

      assertThat(List.of(first.answer(), second.answer()))
          .containsExactlyInAnyOrder("GPU-0,GPU-1", "GPU-2,GPU-3");
    }
    assertThat(temporary.getRoot().list()).containsExactly("locks");
  }

  @Test
  public void aRefusalHoldsNothingAndAKillFreesEverything() throws Exception {
    try (LeaseHolder holder = new LeaseHolder(locks, 3)) {
      holder.go();
      assertThat(holder.answer()).isEqualTo("GPU-0,GPU-1,GPU-2");

      assertThatThrownBy(() -> GpuLease.take(GPUS, 2, locks))
          .isInstanceOf(GpuException.class)
          .hasMessageContaining("2 wanted, 4 usable, 1 free");
    }
    try (GpuLease all = GpuLease.take(GPUS, 4, locks)) {
      assertThat(all.gpus()).isEqualTo(GPUS);
    }
  }

  @Test
  public void aSecondLeaseInOneJvmLeavesTheFirstInForce() throws Exception {
    try (GpuLease first = GpuLease.take(GPUS, 1, locks)) {
      try (GpuLease second = GpuLease.take(GPUS, 1, locks)) {
        assertThat(LeaseHolder.uuids(first)).isEqualTo("GPU-0");
        assertThat(LeaseHolder.uuids(second)).isEqualTo("GPU-1");
      }
      assertThat(takeElsewhere(1)).isEqualTo("GPU-1");
    }
  }

  @Test
  public void everyUserCanLockWhateverTheCreatorsUmask() throws IOException {
    takeElsewhere(1);

    assertThat(mode(locks)).isEqualTo("1777");
    for (String name : List.of("GPU-0.lock", "GPU-0.guard", "turn.lock", "turn.guard")) {
      assertThat(mode(locks.resolve(name))).isEqualTo("666");
    }
  }

  @Test
  public void anOldLockFileIsTouchedSoThatCleanersLeaveIt() throws Exception {
    takeElsewhere(1);
    File file = locks.resolve("GPU-0.lock").toFile();
    assertThat(file.setLastModified(1000)).isTrue();
    try (GpuLease lease = GpuLease.take(GPUS, 1, locks)) {
      assertThat(file.lastModified()).isGreaterThan(1000);
      assertThat(file.setLastModified(1000)).isTrue();
      lease.renew();
      assertThat(file.lastModified()).isGreaterThan(1000);
      assertThat(takeElsewhere(1)).isEqualTo("GPU-1");
    }
  }

  @Test
  public void followsNoSymbolicLink() throws IOException {
    Path elsewhere = temporary.newFolder().toPath();
    Files.createSymbolicLink(locks, elsewhere);
    assertThatThrownBy(() -> GpuLease.take(GPUS, 1, locks)).hasMessageContaining("symbolic link");
    assertThat(elsewhere).isEmptyDirectory();

    Files.delete(locks);
    Files.createDirectory(locks);
    Files.createSymbolicLink(locks.resolve("GPU-0.lock"), elsewhere.resolve("file"));
    assertThatThrownBy(() -> GpuLease.take(GPUS, 1, locks)).hasMessageContaining("symbolic link");
    assertThat(elsewhere).isEmptyDirectory();
  }

  @Test
  public void givesUpOnAChooserThatNeverFinishes() throws IOException {
    NodeLock selection =
        NodeLock.tryTake(LockFolder.at(locks), GpuLease.SELECTION_LOCK).orElseThrow();
    try (selection) {
      assertThatThrownBy(() -> GpuLease.take(GPUS, 1, locks, Duration.ZERO))
          .isInstanceOf(GpuException.class)
          .hasMessageContaining("may be frozen");
    }
  }

  @Test
  public void aCountOfZeroTakesNoDeviceAndTouchesNoFile() throws Exception {
    try (GpuLease none = GpuLease.take(GPUS, 0, locks)) {
      assertThat(LeaseHolder.uuids(none)).isEmpty();
    }
    assertThat(locks).doesNotExist();
  }

  private String takeElsewhere(int count) throws IOException {
    try (LeaseHolder holder = new LeaseHolder(locks, count)) {
      holder.go();
      return holder.answer();
    }
  }

  private static String mode(Path path) throws IOException {
    return Integer.toOctalString((int) Files.getAttribute(path, "unix:mode") & 07777);
  }
}
