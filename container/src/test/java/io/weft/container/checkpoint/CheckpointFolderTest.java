package io.weft.container.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.Assume.assumeTrue;

import com.google.common.base.Ticker;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * Only saves that are finished reach a step. This JVM is the writer, and the test moves the clocks.
 */
public class CheckpointFolderTest extends Ticker implements Writers {
  private static final Duration LONGEST_WRITE = Duration.ofMinutes(5);
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final List<String> TRAINERS =
      List.of(
          "config.json",
          "model.safetensors",
          "training_args.bin",
          "optimizer.pt",
          "trainer_state.json");

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private Duration now = Duration.ZERO;
  private Path working;
  private RunFolder run;
  private CheckpointFolder watched;
  private boolean failed;
  private Optional<Instant> vouchedFrom = Optional.empty();

  @Before
  public void startWithNothing() throws IOException {
    assumeTrue("Skipped: needs Linux's /proc", Files.exists(Path.of("/proc/self/fd")));
    working = folder.newFolder().toPath();
    run = new RunFolder(folder.newFolder().toPath());
    watch();
  }

  @Test
  public void theTrainersCheckpointCountsOnlyWithItsLastFileHoweverLongItStalls()
      throws IOException {
    for (String file : TRAINERS.subList(0, 4)) {
      write("checkpoint-500/" + file);
      pass(file.equals("training_args.bin") ? 600 : 10);
      assertThat(newest()).isEmpty();
    }
    write("checkpoint-500/trainer_state.json");
    pass(2);
    assertThat(newest()).hasSize(5);
  }

  @Test
  public void aFolderThatLacksWhatItsPredecessorHadIsLeftOut() throws IOException {
    write("step-1/a", "step-1/b");
    pass(5);
    assertThat(newest()).as("the first, of which nothing is known").isEmpty();
    write("step-2/a");
    pass(200);
    assertThat(newest()).containsOnlyKeys("step-1/a", "step-1/b");
    write("step-2/b");
    pass(2);
    assertThat(newest()).containsOnlyKeys("step-1/a", "step-1/b", "step-2/a", "step-2/b");
  }

  @Test
  public void aRunsFolderWithANumberIsNotTakenForACheckpoint() throws IOException {
    for (String file : TRAINERS) {
      write("42/epochs3/checkpoint-1/" + file);
    }
    pass(2);
    write("42/epochs3/checkpoint-2/config.json");
    pass(100);
    assertThat(newest()).hasSize(5);
  }

  @Test
  public void theOnlyCheckpointOutlastsAShortGapBeforeItsSuccessor() throws IOException {
    write("epoch=1.ckpt");
    pass(2);
    Files.delete(working.resolve("out/epoch=1.ckpt"));
    pass(20);
    assertThat(newest()).containsOnlyKeys("epoch=1.ckpt");
    pass(15);
    assertThat(newest()).isEmpty();
  }

  @Test
  public void anEndAfterSigtermVouchesForNoMixtureOfTwoSaves() throws IOException {
    for (int save = 0; save < 2; save++) {
      write("model.pt", "optimizer.pt");
      pass(35);
    }
    vouchedFrom = Optional.of(START.plus(now));
    writeText("model.pt", "newer");
    watched.look(this);
    assertThat(newest()).containsEntry("model.pt", "model.pt");
  }

  @Test
  public void aProgramThatKeepsOneFolderHasItsSecondTaken() throws IOException {
    write("step_1/a", "step_1/b");
    pass(3);
    write("step_2/a", "step_2/b");
    RunFolder.remove(working.resolve("out/step_1"));
    pass(3);
    assertThat(newest()).containsOnlyKeys("step_2/a", "step_2/b");
  }

  @Test
  public void aFileThatIsNoLongerWrittenDelaysOneSaveAtMost() throws IOException {
    for (int epoch = 10; epoch < 30; epoch++) {
      writeText("last.pt", "epoch " + epoch);
      if (epoch < 15 || epoch == 20) {
        writeText("best.pt", "epoch " + epoch);
      }
      pass(3);
      assertThat(newest().getOrDefault("last.pt", "epoch " + 9))
          .isIn("epoch " + epoch, "epoch " + (epoch - 1));
    }
    assertThat(newest()).isEqualTo(Map.of("last.pt", "epoch 29", "best.pt", "epoch 20"));
  }

  @Test
  public void aLoneFirstSaveCountsOnceItHasRested() throws IOException {
    write("step-1/a");
    pass(28);
    assertThat(newest()).isEmpty();
    pass(4);
    assertThat(newest()).containsOnlyKeys("step-1/a");
  }

  @Test
  public void whatThisContainerHadWrittenOfARestoredFolderShowsWhatASaveHolds() throws IOException {
    Files.createDirectories(run.restored(0).resolve("out/step-1"));
    for (String name : List.of("a", "b", "of-rank-1")) {
      Files.writeString(run.restored(0).resolve("out/step-1/" + name), "restored");
    }
    CheckpointFolder.putBack(run.restored(0), working, "out", () -> {});
    watch();
    write("step-2/a");
    pass(100);
    assertThat(newest()).isEmpty();
    write("step-2/b");
    pass(2);
    assertThat(newest()).hasSize(5).containsEntry("step-1/a", "restored");
  }

  @Test
  public void aDeletionCountsAndAFolderIsNeverHalfDeleted() throws IOException {
    write("step-1/a", "step-1/b");
    write("step-2/a", "step-2/b");
    pass(2);
    write("step-3/a", "step-3/b");
    Files.delete(working.resolve("out/step-1/a"));
    pass(3);
    assertThat(newest()).hasSize(6);
    Files.delete(working.resolve("out/step-1/b"));
    pass(3);
    assertThat(newest()).containsOnlyKeys("step-2/a", "step-2/b", "step-3/a", "step-3/b");
  }

  @Test
  public void theOldCheckpointStaysUntilTheOneThatReplacesItIsFinished() throws IOException {
    write("step-1/a", "step-1/b");
    pass(32);
    RunFolder.remove(working.resolve("out/step-1"));
    write("step-2/a");
    pass(20);
    assertThat(newest()).containsOnlyKeys("step-1/a", "step-1/b");
    write("step-2/b");
    pass(2);
    assertThat(newest()).containsOnlyKeys("step-2/a", "step-2/b");
  }

  @Test
  public void lightningsFileCountsOnceClosedAndAnOpenLogDelaysNothing() throws IOException {
    write("version_0/hparams.yaml", "train.log");
    try (Writer log = Files.newBufferedWriter(working.resolve("out/train.log"))) {
      log.append("a line").flush();
      try (Writer out = Files.newBufferedWriter(working.resolve("out/version_0/last.ckpt"))) {
        out.append("half").flush();
        pass(5);
        assertThat(newest()).isEmpty();
        out.append(" and the rest");
      }
      pass(2);
      assertThat(newest())
          .containsEntry("version_0/last.ckpt", "half and the rest")
          .containsEntry("train.log", "a line");
    }
  }

  @Test
  public void filesThatAreWrittenOverAreNeverMixedAtAnyPace() throws IOException {
    Random random = new Random(1);
    for (int save = 1; save <= 40; save++) {
      for (String name : List.of("model.ckpt", "optimizer.ckpt", "state.json")) {
        writeText(name, "save " + save);
        passTenths(random.nextInt(8));
      }
      passTenths(20 + random.nextInt(10));
    }
    assertThat(run.steps(0)).hasSizeGreaterThan(20);
    for (Path step : run.steps(0).values()) {
      assertThat(contentOf(step))
          .hasSize(3)
          .satisfies(files -> assertThat(Set.copyOf(files.values())).hasSize(1));
    }
    assertThat(newest()).containsEntry("model.ckpt", "save 40");
  }

  @Test
  public void aSaveThatADeathEndedNeverCounts() throws IOException {
    write("last.ckpt");
    watched.look(this);
    failed = true;
    pass(60);
    assertThat(newest()).isEmpty();
  }

  @Test
  public void anEndAfterSigtermVouchesOnlyForWhatWasSavedAfterIt() throws IOException {
    write("step-1/a");
    pass(2);
    vouchedFrom = Optional.of(START.plus(now));
    watched.look(this);
    assertThat(newest()).as("a handler that only exits").isEmpty();
    now = now.plusMillis(1);
    write("step-1/b");
    watched.look(this);
    assertThat(newest()).containsOnlyKeys("step-1/a", "step-1/b");
  }

  @Test
  public void aSuccessVouchesForEverything() throws IOException {
    write("checkpoint-1/training_args.bin", "other");
    vouchedFrom = Optional.of(Instant.MIN);
    watched.look(this);
    assertThat(newest()).hasSize(2);
  }

  @Override
  public long read() {
    return now.toNanos();
  }

  @Override
  public List<ProcessHandle> tree() {
    return List.of(ProcessHandle.current());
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

  private void watch() throws IOException {
    watched =
        new CheckpointFolder(
            working,
            "out",
            run.checkpoints(0),
            new CheckpointFolder.Restored(0, run.restored(0), Set.of("out/step-1/of-rank-1")),
            LONGEST_WRITE,
            () -> {},
            this);
  }

  private void write(String... names) throws IOException {
    for (String name : names) {
      writeText(name, name);
    }
  }

  private void writeText(String name, String text) throws IOException {
    Path file = working.resolve("out/" + name);
    MoreFiles.createParentDirectories(file);
    now = now.plusMillis(5);
    Files.setLastModifiedTime(Files.writeString(file, text), FileTime.from(START.plus(now)));
  }

  private void pass(int seconds) throws IOException {
    for (int half = 0; half < 2 * seconds; half++) {
      now = now.plusMillis(500);
      watched.look(this);
    }
  }

  private void passTenths(int tenths) throws IOException {
    for (int i = 0; i < tenths; i++) {
      now = now.plusMillis(100);
      watched.look(this);
    }
  }

  private Map<String, String> newest() throws IOException {
    return run.steps(0).isEmpty() ? Map.of() : contentOf(run.steps(0).lastEntry().getValue());
  }

  private static Map<String, String> contentOf(Path step) throws IOException {
    Map<String, String> texts = new TreeMap<>();
    for (Map.Entry<String, Path> file :
        CheckpointTransfer.outputIn(step.resolve("out"), "").entrySet()) {
      texts.put(file.getKey(), Files.readString(file.getValue()));
    }
    return texts;
  }
}
