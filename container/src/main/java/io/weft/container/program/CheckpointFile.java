package io.weft.container.program;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import io.weft.core.jvm.ProcFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns each finished version of {@code --checkpoint-file} into a step of rank 0's. A writer that
 * dies closes its file too, so a copy counts only once the program has outlived it. For one thread.
 */
final class CheckpointFile {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointFile.class);

  /** Longer than a program takes to end after an exception in the middle of a save. */
  private static final Duration CONFIRM_AFTER = Duration.ofSeconds(1);

  private record Version(long length, FileTime modified, @Nullable Object key) {}

  /** The processes that may write it. */
  interface Writers {
    boolean hasFailed();

    List<ProcessHandle> tree();
  }

  private final Path file;
  private final String name;
  private final Path steps;
  private final Stopwatch sinceCopy;
  private @Nullable Version copied;
  private long step;

  /** Whatever the file holds now is taken to be step {@code restored}. */
  CheckpointFile(Path workingFolder, String name, Path steps, long restored, Ticker ticker) {
    this.file = workingFolder.resolve(name);
    this.name = name;
    this.steps = steps;
    this.step = restored;
    this.sinceCopy = Stopwatch.createUnstarted(ticker);
    copied = version();
  }

  /** {@code ended} if the program has exited with 0, which vouches for whatever it wrote. */
  void copyIfChanged(Writers writers, boolean ended) throws IOException {
    if (writers.hasFailed()) {
      return;
    }
    if (sinceCopy.isRunning() && (ended || sinceCopy.elapsed().compareTo(CONFIRM_AFTER) >= 0)) {
      accept();
    }
    if (Files.isDirectory(file)) {
      throw new IOException(name + " is a folder. Save a folder under WEFT_CHECKPOINT_DIR.");
    }
    Version before = version();
    if (sinceCopy.isRunning()
        || before == null
        || before.length() == 0
        || before.equals(copied)
        || ProcFiles.descriptors(writers.tree()).anyMatch(this::isWrittenThrough)) {
      return;
    }
    Path copy = steps.resolve(Long.toString(step + 1)).resolve(name);
    Files.createDirectories(copy.getParent());
    try {
      Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
    } catch (NoSuchFileException replaced) {
      return;
    }
    if (before.equals(version())) {
      copied = before;
      sinceCopy.start();
      if (ended) {
        accept();
      }
    }
  }

  private void accept() throws IOException {
    Files.createFile(steps.resolve(Long.toString(++step)).resolve(RunFolder.DONE));
    LOG.info("Took a new version of {} as step {}.", name, step);
    sinceCopy.reset();
  }

  private @Nullable Version version() {
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      return attributes.isRegularFile()
          ? new Version(attributes.size(), attributes.lastModifiedTime(), attributes.fileKey())
          : null;
    } catch (IOException absent) {
      return null;
    }
  }

  /** The link's own mode says how the descriptor was opened. */
  private boolean isWrittenThrough(Path descriptor) {
    try {
      return Files.isSameFile(descriptor, file)
          && Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
              .contains(PosixFilePermission.OWNER_WRITE);
    } catch (IOException closed) {
      return false;
    }
  }
}
