package io.weft.container.checkpoint;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import io.weft.container.checkpoint.FolderLayout.Group;
import io.weft.container.checkpoint.FolderLayout.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides, from listings of a {@code --checkpoint-folder}, which saves the program has finished.
 * Frameworks write a checkpoint file by file and mark no end, so this goes by what the save before
 * wrote. A {@link Save} is never finished while one of its files is open, and otherwise once one of
 * these holds:
 *
 * <ul>
 *   <li>The program has ended in a way that vouches for it.
 *   <li>It is Hugging Face's Trainer's, and has the file that the Trainer writes last.
 *   <li>It has written all that the save before it wrote. Where it writes over files, it must also
 *       end on the same one, since the next save may have begun.
 *   <li>It is the first of a series of numbered folders, and the next has begun.
 *   <li>It has written the same files twice, in the same order.
 *   <li>It has gained no new kind of file for a long time.
 * </ul>
 *
 * <p>It does no I/O, and is for one thread.
 */
final class FolderSaves {
  /** How long a save is waited for that has no reliable predecessor to be compared with. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  /**
   * What a save wrote, by {@link FolderLayout#patternOf}.
   *
   * @param isReliable whether later saves can be expected to write the same
   */
  private record Shape(Multiset<String> patterns, String last, boolean isReliable) {}

  /** The next version's files, and what taking it teaches. */
  static final class Version {
    final Map<String, FileStamp> files;
    private final Map<String, Shape> shapes;
    private final Set<Group> finished = new HashSet<>();

    private Version(Map<String, FileStamp> files, Map<String, Shape> shapes) {
      this.files = new TreeMap<>(files);
      this.shapes = new HashMap<>(shapes);
    }
  }

  private final FolderLayout layout;
  private final Duration longestWrite;
  private final Map<Group, SaveHistory> histories = new HashMap<>();
  private Version taken;

  /**
   * {@code restored} counts as finished. Those of its files that other containers wrote, {@code
   * others}, are not expected of a save here. {@code longestWrite} is how long a save is waited for
   * that lacks some of what its predecessors had.
   */
  FolderSaves(
      FolderLayout layout,
      Map<String, FileStamp> restored,
      Set<String> others,
      Duration longestWrite) {
    this.layout = layout;
    this.longestWrite = Comparators.max(longestWrite, PATIENCE);
    taken = new Version(Map.of(), Map.of());
    Version first = new Version(Map.of(), Map.of());
    savesIn(Maps.filterKeys(restored, name -> !others.contains(name)))
        .forEach(save -> take(save, first));
    first.files.putAll(restored);
    taken = first;
  }

  /** The files of the last version that was taken. */
  Map<String, FileStamp> taken() {
    return taken.files;
  }

  /**
   * The version that would follow the last, if there is one. A group whose save is unfinished stays
   * in it as it was. {@code now} is from a steady clock.
   */
  Optional<Version> next(
      Map<String, FileStamp> files,
      Predicate<FileStamp> isOpen,
      Optional<Instant> vouchedFrom,
      Duration now) {
    List<Save> saves = savesIn(files);
    forgetAllBut(saves);
    boolean hasSucceeded = vouchedFrom.equals(Optional.of(Instant.MIN));
    Version next = new Version(taken.files, taken.shapes);
    boolean isSaving = false;
    boolean isDue = false;
    for (Save save : saves) {
      SaveHistory history = histories.computeIfAbsent(save.group(), unused -> new SaveHistory(now));
      boolean open = save.written().values().stream().anyMatch(isOpen);
      history.see(save, open, now);
      if (hasSucceeded) {
        isDue = true;
        take(save, next);
      } else if (save.written().isEmpty()) {
        // A folder that has lost only some files is most likely still being removed.
        boolean isPartial = save.group().kind() == Kind.NUMBERED_FOLDER && !save.files().isEmpty();
        if (!isPartial || history.hasRested(PATIENCE, now)) {
          take(save, next);
          // A program may delete its old checkpoint just before it writes the new one.
          boolean hasSuccessor =
              save.files().isEmpty()
                  && next.files.keySet().stream()
                      .anyMatch(
                          name -> layout.groupOf(name).series().equals(save.group().series()));
          isDue |= !isSaving && (hasSuccessor || history.hasRested(PATIENCE, now));
        }
      } else if (!open
          // The rest may hold a pointer to the newest checkpoint, which must not run ahead of it.
          && !(isSaving && save.group().kind() == Kind.REST)
          && isFinished(
              save, next.shapes.get(save.group().series()), saves, vouchedFrom, history, now)) {
        isDue = true;
        take(save, next);
      } else {
        isSaving = true;
      }
    }
    return isDue ? Optional.of(next) : Optional.empty();
  }

  void onTaken(Version version) {
    taken = version;
    histories.keySet().removeAll(version.finished);
  }

  /**
   * A program that keeps one checkpoint removes its first before that has been taken. It still
   * shows what a save holds.
   */
  private void forgetAllBut(List<Save> saves) {
    Set<Group> present = saves.stream().map(Save::group).collect(Collectors.toSet());
    Maps.filterKeys(
            histories, group -> !present.contains(group) && group.kind() == Kind.NUMBERED_FOLDER)
        .values()
        .stream()
        .flatMap(history -> history.fullest().stream())
        .forEach(
            gone ->
                taken.shapes.putIfAbsent(
                    gone.group().series(),
                    new Shape(gone.patterns(), gone.lastPatterns().get(0), true)));
    histories.keySet().retainAll(present);
  }

  private boolean isFinished(
      Save save,
      @Nullable Shape before,
      List<Save> others,
      Optional<Instant> vouchedFrom,
      SaveHistory history,
      Duration now) {
    boolean isVouched = vouchedFrom.filter(save.endedAt()::isAfter).isPresent();
    boolean hasAll =
        before != null && Multisets.containsOccurrences(save.patterns(), before.patterns());
    boolean hasWaited =
        history.hasRested(before != null && before.isReliable() ? longestWrite : PATIENCE, now);
    boolean overwrites = save.written().keySet().stream().anyMatch(taken.files::containsKey);
    boolean isLikeBefore =
        before != null && hasAll && (!overwrites || save.lastPatterns().contains(before.last()));

    boolean endsCycle = !hasAll && endsCycle(save, before, history.cycle());
    if (save.group().kind() == Kind.SINGLE_FILE) {
      return save.written().values().stream().allMatch(file -> file.length() > 0);
    } else if (save.group().kind() == Kind.REST) {
      boolean mayBeMixed = overwrites && before != null && before.isReliable() && !hasAll;
      return isLikeBefore || endsCycle || (isVouched && !mayBeMixed) || hasWaited;
    } else if (save.written().containsKey(save.group().trainersArguments())) {
      return save.written().containsKey(save.group().trainersLastFile());
    }
    boolean isSucceeded =
        others.stream()
            .filter(other -> other.follows(save))
            .anyMatch(
                other ->
                    before == null
                        || Multisets.containsOccurrences(other.patterns(), save.patterns()));
    // Another rank in this container may add its random state after the Trainer's last file.
    boolean onlyAdds = !overwrites && taken.files.containsKey(save.group().trainersLastFile());
    return isLikeBefore
        || endsCycle
        || isSucceeded
        || onlyAdds
        || hasWaited
        || (isVouched && (before == null || hasAll));
  }

  /**
   * Whether a save has come round to its last file, as when best.pt is no longer written beside
   * last.pt.
   */
  private static boolean endsCycle(Save save, @Nullable Shape before, List<String> cycle) {
    if (before != null && cycle.contains(before.last())) {
      return save.lastPatterns().contains(before.last());
    }
    return !cycle.isEmpty() && save.lastPatterns().contains(cycle.get(cycle.size() - 1));
  }

  private void take(Save save, Version version) {
    Group group = save.group();
    version
        .files
        .keySet()
        .removeIf(name -> name.startsWith(group.path()) && layout.groupOf(name).equals(group));
    version.files.putAll(save.files());
    version.finished.add(group);
    boolean isNumbered = group.kind() == Kind.NUMBERED_FOLDER;
    if (!save.written().isEmpty() && (!isNumbered || save.written().equals(save.files()))) {
      Shape before = version.shapes.get(group.series());
      boolean isRepeated = before != null && before.patterns().equals(save.patterns());
      List<String> last = save.lastPatterns();
      version.shapes.put(
          group.series(),
          new Shape(
              save.patterns(),
              before != null && last.contains(before.last())
                  ? before.last()
                  : last.get(last.size() - 1),
              isNumbered || isRepeated));
    }
  }

  /** Checkpoints first, oldest first, then the rest, then the groups that have only lost files. */
  private List<Save> savesIn(Map<String, FileStamp> files) {
    Map<Group, Map<String, FileStamp>> is = byGroup(files);
    Map<Group, Map<String, FileStamp>> was = byGroup(taken.files);
    List<Save> saves = new ArrayList<>();
    for (Group group : Sets.union(is.keySet(), was.keySet())) {
      Map<String, FileStamp> own = is.getOrDefault(group, Map.of());
      if (!own.equals(was.get(group))) {
        Map<String, FileStamp> written =
            new TreeMap<>(
                Maps.filterEntries(
                    own, file -> !file.getValue().equals(taken.files.get(file.getKey()))));
        saves.add(new Save(group, own, written, !was.containsKey(group)));
      }
    }
    saves.sort(
        Comparator.comparing((Save save) -> save.written().isEmpty())
            .thenComparing(save -> save.group().kind())
            .thenComparing(Save::endedAt));
    return saves;
  }

  private Map<Group, Map<String, FileStamp>> byGroup(Map<String, FileStamp> files) {
    Map<Group, Map<String, FileStamp>> groups = new HashMap<>();
    files.forEach(
        (name, file) ->
            groups
                .computeIfAbsent(layout.groupOf(name), unused -> new TreeMap<>())
                .put(name, file));
    return groups;
  }
}
