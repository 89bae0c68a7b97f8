package io.weft.container.checkpoint;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns each finished version of what a program saves in its working folder into a step of rank
 * 0's, which holds a copy. A writer that dies closes its files too, so a copy counts only once the
 * program has outlived it. For one thread.
 */
public abstract sealed class CheckpointVersions implements SavedFiles
    permits CheckpointFile, CheckpointFolder {

  private static final Logger LOG = LoggerFactory.getLogger(CheckpointVersions.class);

  final Path workingFolder;
  final String name;
  private final Path steps;
  private final Stopwatch sinceCopy;
  private long step;

  CheckpointVersions(Path workingFolder, String name, Path steps, long restored, Ticker ticker) {
    this.workingFolder = workingFolder;
    this.name = name;
    this.steps = steps;
    this.step = restored;
    this.sinceCopy = Stopwatch.createUnstarted(ticker);
  }

  /** Puts a new version in {@code into}, under its own name. Returns false if none is finished. */
  abstract boolean copyIfFinished(Path into, Writers writers, Optional<Instant> vouchedFrom)
      throws IOException;

  @Override
  public final void look(Writers writers) throws IOException {
    if (writers.hasFailed()) {
      return;
    }
    Optional<Instant> vouchedFrom = writers.vouchFrom();
    Duration longEnough = writers.timeToOutlive();
    if (sinceCopy.isRunning()
        && (vouchedFrom.isPresent() || sinceCopy.elapsed().compareTo(longEnough) >= 0)) {
      accept();
    }
    if (!sinceCopy.isRunning()
        && copyIfFinished(steps.resolve(Long.toString(step + 1)), writers, vouchedFrom)) {
      sinceCopy.start();
      if (vouchedFrom.isPresent()) {
        accept();
      }
    }
  }

  private void accept() throws IOException {
    Files.createFile(steps.resolve(Long.toString(++step)).resolve(RunFolder.DONE));
    LOG.info("Took a new version of {} as step {}.", name, step);
    sinceCopy.reset();
  }
}
