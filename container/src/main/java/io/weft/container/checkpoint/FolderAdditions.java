package io.weft.container.checkpoint;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.container.checkpoint.FolderLayout.Group;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code --checkpoint-folder} of a container without rank 0. Frameworks expect all ranks to
 * share that folder, and each adds its own files to a checkpoint, such as its random state or its
 * shard. Rank 0's folder decides which checkpoints there are, and this finds what the ranks here
 * have added to those. They must add to each checkpoint what they added to the one before. For one
 * thread.
 */
public final class FolderAdditions implements SavedFiles {
  private static final Duration LOOK_EVERY = Duration.ofMillis(250);

  /** Puts checkpoint-1000 after checkpoint-900. */
  private static final Comparator<Group> BY_NUMBER =
      Comparator.comparing((Group group) -> group.path().length()).thenComparing(Group::path);

  /** A file that was closed, and unchanged since the given time. */
  private record Closed(FileStamp stamp, Duration since, boolean isOutlived) {}

  private final Path workingFolder;
  private final FolderLayout layout;
  private final Duration longestWrite;
  private final Map<String, FileStamp> restored;
  private final Stopwatch clock = Stopwatch.createStarted();
  private final Map<String, Closed> closed = new HashMap<>();

  /** The folders that have been restored or stored, so that no file of theirs is waited for. */
  private final Set<Group> whole;

  /** By series, the patterns of what was added here to its last folder. */
  private final Map<String, Multiset<String>> expected = new HashMap<>();

  private Duration lookedAt = Duration.ZERO;

  /**
   * Watches from the folder's present state on.
   *
   * @param own those of its files that this rank's container wrote
   * @param longestWrite how long a file is waited for that the ranks here have not begun
   */
  public FolderAdditions(Path workingFolder, String name, Set<String> own, Duration longestWrite)
      throws IOException {
    this.workingFolder = workingFolder;
    this.longestWrite = longestWrite;
    layout = new FolderLayout(name);
    restored = FileStamp.allIn(workingFolder, name);
    whole = foldersOf(restored.keySet());
    newestOf(whole).forEach(group -> expected.put(group.series(), patternsIn(group, own)));
  }

  @Override
  public void look(Writers writers) throws IOException {
    Duration now = clock.elapsed();
    if (now.minus(lookedAt).compareTo(LOOK_EVERY) < 0 || writers.hasFailed()) {
      return;
    }
    lookedAt = now;
    Map<String, FileStamp> written = written();
    closed.entrySet().removeIf(file -> !file.getValue().stamp().equals(written.get(file.getKey())));
    if (closed.size() < written.size()) {
      Predicate<FileStamp> isOpen = FileStamp.beingWrittenBy(writers.tree());
      Maps.filterValues(written, isOpen.negate()::test)
          .forEach(
              (name, stamp) -> closed.putIfAbsent(name, new Closed(stamp, clock.elapsed(), false)));
    }
    Duration longEnough = writers.timeToOutlive();
    closed.replaceAll(
        (name, file) ->
            now.minus(file.since()).compareTo(longEnough) >= 0
                ? new Closed(file.stamp(), file.since(), true)
                : file);
  }

  /**
   * Blocks until the files that belong beside rank 0's are finished, and returns their names.
   *
   * @throws IOException if they never will be, as when the program has died in the middle
   */
  public Set<String> awaitBeside(List<String> firstFiles, Writers writers, Runnable onProgress)
      throws IOException {
    Set<String> firsts = Set.copyOf(firstFiles);
    Set<Group> folders = foldersOf(firsts);
    Stopwatch unchanged = Stopwatch.createStarted();
    for (Map<String, FileStamp> before = Map.of(); ; ) {
      boolean hasFailed = writers.hasFailed();
      Optional<Instant> vouchedFrom = writers.vouchFrom();
      look(writers);
      Map<String, FileStamp> written = written();
      Map<String, FileStamp> files =
          Maps.filterKeys(
              written, name -> !firsts.contains(name) && folders.contains(layout.groupOf(name)));
      if (!files.equals(before)) {
        unchanged.reset().start();
      }
      before = files;
      boolean hasWaited = unchanged.elapsed().compareTo(longestWrite) >= 0;
      Optional<String> unfinished =
          files.keySet().stream()
              .filter(name -> vouchedFrom.isEmpty() && !isOutlived(name, files.get(name)))
              .findFirst();
      List<Group> newest =
          newestOf(folders).stream().filter(folder -> !whole.contains(folder)).toList();
      Optional<Group> lacking =
          newest.stream()
              .filter(
                  folder ->
                      !firsts.contains(folder.trainersLastFile())
                          && !hasWaited
                          && !vouchedFrom.equals(Optional.of(Instant.MIN)))
              .filter(folder -> lacksFiles(folder, files.keySet(), hasFailed))
              .findFirst();
      if (unfinished.isEmpty() && lacking.isEmpty()) {
        newest.forEach(folder -> expected.put(folder.series(), patternsIn(folder, files.keySet())));
        whole.addAll(folders);
        return files.keySet();
      }
      boolean hasMovedOn =
          lacking
              .filter(
                  folder ->
                      foldersOf(written.keySet()).stream()
                          .anyMatch(
                              own ->
                                  own.series().equals(folder.series())
                                      && BY_NUMBER.compare(own, folder) > 0))
              .isPresent();
      if (hasFailed || vouchedFrom.isPresent() || hasWaited || hasMovedOn) {
        throw new IOException(
            "a rank's part of %s is unfinished or gone"
                .formatted(unfinished.orElseGet(() -> lacking.orElseThrow().path())));
      }
      onProgress.run();
      Uninterruptibles.sleepUninterruptibly(LOOK_EVERY);
    }
  }

  /**
   * Of a series' first folder nothing is known, but a rank that has died may not have begun on it.
   */
  private boolean lacksFiles(Group folder, Set<String> files, boolean hasFailed) {
    Multiset<String> usual = expected.get(folder.series());
    return usual == null
        ? hasFailed
        : !Multisets.containsOccurrences(patternsIn(folder, files), usual);
  }

  private boolean isOutlived(String name, @Nullable FileStamp stamp) {
    Closed file = closed.get(name);
    return file != null && file.stamp().equals(stamp) && file.isOutlived();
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

  private Set<Group> foldersOf(Set<String> names) {
    return names.stream()
        .map(layout::groupOf)
        .filter(group -> group.kind() == FolderLayout.Kind.NUMBERED_FOLDER)
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** The last of each series. */
  private static Collection<Group> newestOf(Set<Group> folders) {
    return folders.stream()
        .collect(Collectors.toMap(Group::series, folder -> folder, BinaryOperator.maxBy(BY_NUMBER)))
        .values();
  }

  private Multiset<String> patternsIn(Group folder, Set<String> names) {
    return names.stream()
        .filter(name -> layout.groupOf(name).equals(folder))
        .map(FolderLayout::patternOf)
        .collect(ImmutableMultiset.toImmutableMultiset());
  }
}
