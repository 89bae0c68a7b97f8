package io.weft.container.checkpoint;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * What has changed in one group of files since that was last taken.
 *
 * @param files all that the group has now
 * @param written those of them that are new or changed
 * @param isNew whether no version has had the group
 */
record Save(
    FolderLayout.Group group,
    Map<String, FileStamp> files,
    Map<String, FileStamp> written,
    boolean isNew) {
  /** What it has written, by {@link FolderLayout#patternOf}. */
  Multiset<String> patterns() {
    return HashMultiset.create(Iterables.transform(written.keySet(), FolderLayout::patternOf));
  }

  Instant endedAt() {
    return written.values().stream()
        .map(FileStamp::modified)
        .max(Comparator.naturalOrder())
        .orElse(Instant.MIN);
  }

  /**
   * Of the file that was written last. Several, if the file system's clock did not tell them apart.
   */
  List<String> lastPatterns() {
    Instant end = endedAt();
    return Maps.filterValues(written, file -> file.modified().equals(end)).keySet().stream()
        .map(FolderLayout::patternOf)
        .toList();
  }

  /** Whether it is the next folder of the other's series. */
  boolean follows(Save other) {
    return isNew
        && group.series().equals(other.group.series())
        && endedAt().isAfter(other.endedAt())
        && written.values().stream().noneMatch(file -> file.modified().isBefore(other.endedAt()));
  }
}
