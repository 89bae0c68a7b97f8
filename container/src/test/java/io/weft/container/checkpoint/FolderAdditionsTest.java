package io.weft.container.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** A checkpoint is never stored without the shard that a container adds to each. */
public class FolderAdditionsTest implements Writers {
  private static final List<String> FIRSTS = List.of("out/step-9/shard-0", "out/step-10/shard-0");

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private FolderAdditions additions;
  private boolean failed;
  private Optional<Instant> vouchedFrom = Optional.empty();

  @Before
  public void restoreStepNine() throws IOException {
    write("out/step-9/shard-0");
    write("out/step-9/shard-1");
    additions =
        new FolderAdditions(
            folder.getRoot().toPath(), "out", Set.of("out/step-9/shard-1"), Duration.ofMinutes(5));
  }

  @Test
  public void aShardThatIsNotYetBegunIsWaitedFor() throws IOException {
    write("out/step-8/shard-1");
    Runnable onceItWaits =
        () -> {
          try {
            write("out/step-10/shard-1");
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          vouchedFrom = Optional.of(Instant.EPOCH);
        };
    assertThat(additions.awaitBeside(FIRSTS, this, onceItWaits))
        .containsExactly("out/step-10/shard-1");
  }

  @Test
  public void aShardThatNeverCameSpoilsTheStep() {
    vouchedFrom = Optional.of(Instant.EPOCH);
    assertThatThrownBy(() -> additions.awaitBeside(FIRSTS, this, () -> {}))
        .hasMessageContaining("out/step-10");
  }

  @Test
  public void soDoesOneThatADeathClosed() throws IOException {
    write("out/step-10/shard-1");
    failed = true;
    assertThatThrownBy(() -> additions.awaitBeside(FIRSTS, this, () -> {}))
        .hasMessageContaining("out/step-10/shard-1");
  }

  @Override
  public List<ProcessHandle> tree() {
    return List.of();
  }

  @Override
  public boolean isFrozen() {
    return false;
  }

  @Override
  public Duration timeToOutlive() {
    return Duration.ofSeconds(1);
  }

  @Override
  public boolean hasFailed() {
    return failed;
  }

  @Override
  public Optional<Instant> vouchFrom() {
    return vouchedFrom;
  }

  private void write(String name) throws IOException {
    Path file = folder.getRoot().toPath().resolve(name);
    MoreFiles.createParentDirectories(file);
    Files.writeString(file, name);
  }
}
