package io.weft.container.checkpoint;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The versions of {@code --checkpoint-folder} in rank 0's container. {@link FolderSaves} says when
 * one is finished. A version copies the files that are new, since the program may write over them,
 * and has hard links to the version before for the others.
 */
public final class CheckpointFolder extends CheckpointVersions {
  /** Listing a large folder takes at most one part in this many of the time. */
  private static final int REST_PER_LISTING = 10;

  /**
   * The step that a run begins with.
   *
   * @param copy has a copy of the folder
   * @param others the files that other containers wrote
   */
  public record Restored(long step, Path copy, Set<String> others) {}

  private final FolderLayout layout;
  private final FolderSaves saves;
  private final Stopwatch clock;
  private final Runnable onProgress;
  private Duration nextListing = Duration.ZERO;

  /** Has a copy of the last version. */
  private Path held;

  /** What the folder holds now is taken to be the step that was restored. */
  public CheckpointFolder(
      Path workingFolder,
      String name,
      Path steps,
      Restored restored,
      Duration longestWrite,
      Runnable onProgress,
      Ticker ticker)
      throws IOException {
    super(workingFolder, name, steps, restored.step(), ticker);
    held = restored.copy();
    this.onProgress = onProgress;
    layout = new FolderLayout(name);
    saves =
        new FolderSaves(
            layout,
            withoutLogs(FileStamp.allIn(workingFolder, name)),
            restored.others(),
            longestWrite);
    clock = Stopwatch.createStarted(ticker);
  }

  /** Copies a restored folder into the working folder, with its times, by which frameworks sort. */
  public static void putBack(Path restored, Path workingFolder, String name, Runnable onProgress)
      throws IOException {
    for (String file : FileStamp.allIn(restored, name).keySet()) {
      copy(restored.resolve(file), workingFolder.resolve(file));
      onProgress.run();
    }
    dateFolders(workingFolder, name);
  }

  /** Gives each subfolder the time of its newest file. */
  static void dateFolders(Path parent, String name) throws IOException {
    Map<Path, Instant> newest = new HashMap<>();
    FileStamp.allIn(parent, name)
        .forEach(
            (file, stamp) -> {
              for (Path folder = Path.of(file).getParent();
                  folder != null;
                  folder = folder.getParent()) {
                newest.merge(folder, stamp.modified(), Comparators::max);
              }
            });
    for (Map.Entry<Path, Instant> folder : newest.entrySet()) {
      Files.setLastModifiedTime(parent.resolve(folder.getKey()), FileTime.from(folder.getValue()));
    }
  }

  @Override
  boolean copyIfFinished(Path into, Writers writers, Optional<Instant> vouchedFrom)
      throws IOException {
    Duration now = clock.elapsed();
    if (vouchedFrom.isEmpty() && now.compareTo(nextListing) < 0) {
      return false;
    }
    Map<String, FileStamp> all = FileStamp.allIn(workingFolder, name);
    Map<String, FileStamp> files = withoutLogs(all);
    FolderSaves.Version version = null;
    if (!files.equals(saves.taken())) {

      // A frozen program may be in the middle of any save.
      Predicate<FileStamp> isOpen =
          writers.isFrozen() ? any -> true : FileStamp.beingWrittenBy(writers.tree());
      version = saves.next(files, isOpen, vouchedFrom, now).orElse(null);
    }
    nextListing = now.plus(clock.elapsed().minus(now).multipliedBy(REST_PER_LISTING));
    if (version == null
        || !hold(version.files, Sets.difference(all.keySet(), files.keySet()), into)) {
      return false;
    }
    saves.onTaken(version);
    held = into;
    return true;
  }

  /** Returns false if the program has changed one of the files meanwhile. */
  private boolean hold(Map<String, FileStamp> files, Set<String> logs, Path into)
      throws IOException {
    RunFolder.remove(into);
    Files.createDirectories(into);
    MapDifference<String, FileStamp> change = Maps.difference(files, saves.taken());
    Map<String, FileStamp> copied =
        Maps.filterKeys(files, file -> !change.entriesInCommon().containsKey(file));
    for (String file : change.entriesInCommon().keySet()) {
      MoreFiles.createParentDirectories(into.resolve(file));
      Files.createLink(into.resolve(file), held.resolve(file));
    }
    try {
      for (String file : Sets.union(copied.keySet(), logs)) {
        copy(workingFolder.resolve(file), into.resolve(file));
        onProgress.run();
      }
    } catch (NoSuchFileException removed) {
      return false;
    }
    return FileStamp.allIn(workingFolder, name).entrySet().containsAll(copied.entrySet());
  }

  private Map<String, FileStamp> withoutLogs(Map<String, FileStamp> files) {
    return new TreeMap<>(Maps.filterKeys(files, file -> !layout.isLog(file)));
  }

  /** A link into the working folder is made relative, since the next container has another. */
  private static void copy(Path from, Path to) throws IOException {
    MoreFiles.createParentDirectories(to);
    if (Files.isSymbolicLink(from)) {
      Path target = Files.readSymbolicLink(from);
      Files.createSymbolicLink(
          to,
          target.startsWith(Path.of("").toAbsolutePath())
              ? from.toAbsolutePath().resolveSibling("").relativize(target)
              : target);
    } else {
      Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
    }
  }
}
