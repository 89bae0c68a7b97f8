package io.weft.container.checkpoint;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code --checkpoint-folder} of a container without rank 0. Frameworks expect all ranks to
 * share that folder, and each adds its own files to a checkpoint, such as its random state or its
 * shard. Rank 0's folder decides which checkpoints there are, and this finds what the ranks here
 * have added to those. For one thread.
 */
public final class FolderAdditions implements SavedFiles {
  private static final Duration LOOK_EVERY = Duration.ofMillis(250);

  /** A file that was closed, and unchanged since the given time. */
  private record Closed(FileStamp stamp, Duration since) {}

  private final Path workingFolder;
  private final FolderLayout layout;
  private final Map<String, FileStamp> restored;
  private final Stopwatch clock = Stopwatch.createStarted();
  private final Map<String, Closed> closed = new HashMap<>();
  private Duration seenAliveAt = Duration.ZERO;

  public FolderAdditions(Path workingFolder, String name) throws IOException {
    this.workingFolder = workingFolder;
    layout = new FolderLayout(name);
    restored = FileStamp.allIn(workingFolder, name);
  }

  @Override
  public void look(Writers writers) throws IOException {
    Duration now = clock.elapsed();
    if (now.minus(seenAliveAt).compareTo(LOOK_EVERY) < 0 || writers.hasFailed()) {
      return;
    }
    seenAliveAt = now;
    Map<String, FileStamp> written = written();
    closed.entrySet().removeIf(file -> !file.getValue().stamp().equals(written.get(file.getKey())));
    if (closed.size() < written.size()) {
      Predicate<FileStamp> isOpen = FileStamp.beingWrittenBy(writers.tree());
      Maps.filterValues(written, isOpen.negate()::test)
          .forEach((name, stamp) -> closed.putIfAbsent(name, new Closed(stamp, clock.elapsed())));
    }
  }

  /**
   * Blocks until the files that belong beside rank 0's are finished, and returns their names.
   *
   * @throws IOException if the program has died before it was seen to outlive one of them
   */
  public Set<String> awaitBeside(List<String> firstFiles, Writers writers, Runnable onProgress)
      throws IOException {
    Set<String> firsts = Set.copyOf(firstFiles);
    Set<FolderLayout.Group> groups =
        firsts.stream().map(layout::groupOf).collect(Collectors.toSet());
    Map<String, FileStamp> before = Map.of();
    while (true) {
      boolean isVouched = writers.vouchFrom().isPresent();
      look(writers);
      Map<String, FileStamp> files =
          Maps.filterKeys(
              written(), name -> !firsts.contains(name) && groups.contains(layout.groupOf(name)));
      Optional<String> unfinished =
          files.keySet().stream()
              .filter(name -> !isVouched && !isOutlived(name, files.get(name)))
              .findFirst();
      if (unfinished.isEmpty()) {
        return files.keySet();
      } else if (writers.hasFailed()) {
        throw new IOException("the program may have died while it wrote " + unfinished.get());
      } else if (!files.equals(before)) {
        onProgress.run();
      }
      before = files;
      Uninterruptibles.sleepUninterruptibly(LOOK_EVERY);
    }
  }

  private boolean isOutlived(String name, @Nullable FileStamp stamp) {
    Closed file = closed.get(name);
    return file != null
        && file.stamp().equals(stamp)
        && seenAliveAt.minus(file.since()).compareTo(CheckpointVersions.CONFIRM_AFTER) >= 0;
  }

  /** What this run has written in numbered folders. */
  private Map<String, FileStamp> written() throws IOException {
    Map<String, FileStamp> files = FileStamp.allIn(workingFolder, layout.root());
    files
        .entrySet()
        .removeIf(
            file ->
                file.getValue().equals(restored.get(file.getKey()))
                    || layout.isLog(file.getKey())
                    || layout.groupOf(file.getKey()).kind() != FolderLayout.Kind.NUMBERED_FOLDER);
    return files;
  }
}
