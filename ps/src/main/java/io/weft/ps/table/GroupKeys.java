package io.weft.ps.table;

import io.weft.ps.keys.KeyIndex;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The keys of a batch, or of a sum of batches, in each of the {@link TableGroups}. A batch, its
 * weights and its gradient all share one of these.
 *
 * <p>On a server it also remembers the row in which each key was found, so that a push goes to the
 * rows that its pull found. A row never moves, and a new generation has new objects.
 */
public final class GroupKeys {
  /** In place of a row, for a key that was not found or not looked for. */
  static final int NO_ROW = -1;

  private final KeyIndex[] keys;
  private final int[][] rows;

  /** For each group, how many of its {@link #rows} are valid, and after which clearing. */
  private final int[] known;

  private final long[] knownAfter;

  public GroupKeys(int groups) {
    this(Stream.generate(KeyIndex::new).limit(groups).toList());
  }

  /** Shares the given indexes. */
  public GroupKeys(List<KeyIndex> groups) {
    keys = groups.toArray(KeyIndex[]::new);
    rows = new int[keys.length][0];
    known = new int[keys.length];
    knownAfter = new long[keys.length];
  }

  public int groups() {
    return keys.length;
  }

  public KeyIndex of(int group) {
    return keys[group];
  }

  public void clear() {
    for (KeyIndex group : keys) {
      group.clear();
    }
  }

  /** Changes whenever a slot of some group may have lost its key. */
  public long clearings() {
    long sum = 0;
    for (KeyIndex group : keys) {
      sum += group.clearings();
    }
    return sum;
  }

  /** The row of each of a group's slots, or {@link #NO_ROW}. The caller fills in what it finds. */
  int[] rows(int group) {
    int size = keys[group].size();
    if (rows[group].length < size) {
      rows[group] = Arrays.copyOf(rows[group], size + (size >> 2));
    }
    int valid = knownAfter[group] == keys[group].clearings() ? known[group] : 0;
    Arrays.fill(rows[group], valid, size, NO_ROW);
    known[group] = size;
    knownAfter[group] = keys[group].clearings();
    return rows[group];
  }

  /** Takes in another set's keys of a group, with their rows, and writes the slot of each. */
  void addAll(GroupKeys other, int group, int[] slots) {
    keys[group].addAll(other.keys[group], slots);
    int[] into = rows(group);
    int[] from = other.rows(group);
    for (int i = 0; i < other.keys[group].size(); i++) {
      into[slots[i]] = from[i];
    }
  }
}
