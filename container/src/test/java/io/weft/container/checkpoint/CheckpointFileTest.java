package io.weft.container.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.Assume.assumeTrue;

import com.google.common.base.Ticker;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Only a version that its writer finished becomes a step. This JVM is the writer. */
public class CheckpointFileTest implements Writers {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final AtomicLong nanos = new AtomicLong();
  private RunFolder run;
  private Path file;
  private CheckpointFile watched;
  private boolean failed;
  private boolean succeeded;

  @Before
  public void restoreStepFive() throws IOException {
    assumeTrue("Skipped: needs Linux's /proc", Files.exists(Path.of("/proc/self/fd")));
    run = new RunFolder(folder.newFolder().toPath());
    file = Files.writeString(folder.getRoot().toPath().resolve("snapshot.pt"), "restored");
    watched =
        new CheckpointFile(
            file.getParent(),
            "snapshot.pt",
            run.checkpoints(0),
            5,
            new Ticker() {
              @Override
              public long read() {
                return nanos.get();
              }
            });
  }

  @Test
  public void aVersionCountsOnceItIsClosedAndTheProgramHasOutlivedIt() throws IOException {
    assertThat(afterAWhile()).as("what was restored").isEmpty();
    try (Writer out = Files.newBufferedWriter(file)) {
      out.append("half").flush();
      assertThat(afterAWhile()).as("while it is open").isEmpty();
      out.append(" and the rest");
    }

    assertThat(afterAWhile()).isEqualTo(Map.of(6L, "half and the rest"));
  }

  @Test
  public void aVersionThatADeathClosedNeverCounts() throws IOException {
    Files.writeString(file, "half");
    watched.look(this);
    failed = true;

    assertThat(afterAWhile()).isEmpty();
  }

  @Test
  public void anExitWithZeroVouchesForTheLastVersion() throws IOException {
    Files.writeString(file, "early");
    watched.look(this);
    Files.writeString(file, "the last");

    succeeded = true;
    watched.look(this);

    assertThat(steps()).isEqualTo(Map.of(6L, "early", 7L, "the last"));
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
    return succeeded ? Optional.of(Instant.MIN) : Optional.empty();
  }

  @Override
  public List<ProcessHandle> tree() {
    return List.of(ProcessHandle.current());
  }

  private Map<Long, String> afterAWhile() throws IOException {
    for (int i = 0; i < 3; i++) {
      watched.look(this);
      nanos.addAndGet(Duration.ofSeconds(1).toNanos());
    }
    return steps();
  }

  private Map<Long, String> steps() throws IOException {
    Map<Long, String> steps = new TreeMap<>();
    for (Map.Entry<Long, Path> step : run.steps(0).entrySet()) {
      steps.put(step.getKey(), Files.readString(step.getValue().resolve("snapshot.pt")));
    }
    return steps;
  }
}
