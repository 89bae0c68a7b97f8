package io.weft.container.checkpoint;

import com.google.common.base.Ticker;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Optional;

/** The versions of {@code --checkpoint-file}. One is finished once no process has it open. */
public final class CheckpointFile extends CheckpointVersions {
  private final Path file;
  private Optional<FileStamp> copied;

  /** Whatever the file holds now is taken to be step {@code restored}. */
  public CheckpointFile(Path workingFolder, String name, Path steps, long restored, Ticker ticker) {
    super(workingFolder, name, steps, restored, ticker);
    file = workingFolder.resolve(name);
    copied = FileStamp.of(file);
  }

  @Override
  boolean copyIfFinished(Path into, Writers writers, Optional<Instant> vouchedFrom)
      throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException(name + " is a folder. Name it with --checkpoint-folder.");
    }
    Optional<FileStamp> before = FileStamp.of(file).filter(stamp -> stamp.length() > 0);
    if (before.isEmpty()
        || before.equals(copied)
        || FileStamp.beingWrittenBy(writers.tree()).test(before.get())) {
      return false;
    }
    Path copy = into.resolve(name);
    MoreFiles.createParentDirectories(copy);
    try {
      Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
    } catch (NoSuchFileException replaced) {
      return false;
    }
    if (!before.equals(FileStamp.of(file))) {
      return false;
    }
    copied = before;
    return true;
  }
}
