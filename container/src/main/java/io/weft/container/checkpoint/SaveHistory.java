package io.weft.container.checkpoint;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How a {@link Save} that is not yet taken has moved from one listing to the next. */
final class SaveHistory {
  /** A file, and how often it has been written from its start. */
  private record Writes(Instant first, FileStamp latest, int count) {}

  private final Set<String> patterns = new HashSet<>();
  private final Map<String, Writes> writes = new TreeMap<>();
  private Map<String, FileStamp> files = Map.of();
  private @Nullable Save fullest;
  private Duration changedAt;
  private Duration grewAt;
  private Duration longestPause = Duration.ZERO;

  SaveHistory(Duration now) {
    changedAt = now;
    grewAt = now;
  }

  void see(Save save, boolean isOpen, Duration now) {
    if (isOpen || !save.files().equals(files)) {
      longestPause = Comparators.max(longestPause, now.minus(changedAt));
      files = save.files();
      changedAt = now;
    } else if (fullest == null || save.written().size() >= fullest.written().size()) {
      fullest = save;
    }
    if (!isOpen) {
      grewAt = patterns.addAll(save.patterns()) ? now : grewAt;
      writes.keySet().retainAll(save.written().keySet());
      save.written()
          .forEach(
              (name, file) ->
                  writes.merge(name, new Writes(file.modified(), file, 1), SaveHistory::again));
    }
  }

  /** The save when it had the most files, and stood still. Empty if it never did. */
  Optional<Save> fullest() {
    return Optional.ofNullable(fullest).filter(save -> !save.written().isEmpty());
  }

  /**
   * Whether it has gained no file with a new pattern for this long. A program that saves often
   * never rests for long, so it must also be in one of its longer pauses, which lie between saves.
   */
  boolean hasRested(Duration time, Duration now) {
    return now.minus(grewAt).compareTo(time) >= 0
        && now.minus(changedAt).multipliedBy(2).compareTo(longestPause) >= 0;
  }

  /**
   * Once a file has been written twice, the program has saved twice. These are then the patterns of
   * the files that it writes each time, in that order. Until then there are none.
   */
  List<String> cycle() {
    int saves = writes.values().stream().mapToInt(Writes::count).max().orElse(0);
    return writes.entrySet().stream()
        .filter(file -> saves > 1 && file.getValue().count() >= saves - 1)
        .sorted(Comparator.comparing(file -> file.getValue().first()))
        .map(file -> FolderLayout.patternOf(file.getKey()))
        .toList();
  }

  /** A file that has only grown may have been appended to. */
  private static Writes again(Writes before, Writes now) {
    boolean isRewritten =
        !now.latest().equals(before.latest()) && now.latest().length() <= before.latest().length();
    return new Writes(before.first(), now.latest(), before.count() + (isRewritten ? 1 : 0));
  }
}
