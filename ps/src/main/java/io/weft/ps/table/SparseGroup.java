package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One server's rows of a group of sparse tables. A key has one row, in which the {@link
 * SparseTable}s lie side by side, so it is looked up once for all of them. A key gets its row at
 * its first update; a read leaves no trace.
 *
 * <p>Keys are looked up a block at a time, and each loop over a block makes one read from main
 * memory for each key. Those reads do not depend on each other, so their waits overlap.
 *
 * <p>For the server's thread, which shares a large batch's keys among the server's cores. The keys
 * are distinct, so the result does not depend on the number of cores.
 */
final class SparseGroup {
  private static final int BLOCK_KEYS = 256;

  /** Finding a key takes about as long as moving this many numbers. */
  private static final int KEY_COST = 16;

  private final int group;
  private final TaskThreads threads;
  private final List<SparseTable> tables = new ArrayList<>();
  private final RowIndex index = new RowIndex();
  private final RowStore store;
  private final int floats;

  /** The rows written since the last snapshot. */
  private BitSet changed = new BitSet();

  private @Nullable RowSnapshot snapshot;
  private int[] unknown = new int[0];

  /** Keeps the JIT from dropping reads whose only use is to fill the cache. */
  @SuppressWarnings("unused")
  private long touched;

  SparseGroup(int group, List<Table> all, LearningSettings learning, TaskThreads threads) {
    this.group = group;
    this.threads = threads;
    TableGroups groups = TableGroups.of(all);
    int offset = 0;
    for (int t = 0; t < all.size(); t++) {
      if (all.get(t).isSparse() && groups.groupOf(all.get(t)) == group) {
        SparseTable table = new SparseTable(t, all.get(t), offset, learning, threads.count());
        tables.add(table);
        offset += table.stride;
      }
    }
    floats = offset;
    store = new RowStore(floats);
  }

  List<SparseTable> tables() {
    return tables;
  }

  /**
   * Copies out the weights of the group's keys, and notes their rows. A key without a row gets its
   * initial weights, or zeros if {@code asSaved}.
   */
  void read(Parameters weights, boolean asSaved) {
    KeyIndex keys = weights.keys(group);
    int[] rows = weights.allKeys().rows(group);
    tables.forEach(table -> weights.fit(table.number));
    divide(
        keys,
        share -> {
          int end = share.end(keys.size());
          for (int from = share.start(keys.size()); from < end; from += BLOCK_KEYS) {
            int to = Math.min(end, from + BLOCK_KEYS);
            find(keys, from, to, rows);
            for (SparseTable table : tables) {
              table.read(store, keys, rows, from, to, asSaved, weights.values(table.number));
            }
          }
        });
  }

  /** Applies a gradient. If {@code before} is given, it receives the weights as they were. */
  void update(Parameters gradient, Step step, @Nullable Parameters before) {
    if (tables.isEmpty()) {
      return;
    }
    KeyIndex keys = gradient.keys(group);
    int[] rows = gradient.allKeys().rows(group);
    prepareToWrite(keys, rows, step.number() - 1);
    tables.forEach(table -> table.begin(step));
    divide(
        keys,
        share -> {
          int end = share.end(keys.size());
          for (int from = share.start(keys.size()); from < end; from += BLOCK_KEYS) {
            int to = Math.min(end, from + BLOCK_KEYS);
            for (SparseTable table : tables) {
              if (before != null) {
                table.read(store, keys, rows, from, to, false, before.values(table.number));
              }
              table.update(share.index(), store, rows, from, to, gradient.values(table.number));
            }
          }
        });
  }

  /** Sets the first {@code count} of a table's numbers for each key, from consecutive runs. */
  void set(SparseTable table, KeyIndex keys, FloatBuffer numbers, int count) {
    int[] rows = new int[keys.size()];
    Arrays.fill(rows, GroupKeys.NO_ROW);
    prepareToWrite(keys, rows, 0);
    for (int row : rows) {
      numbers.get(store.page(row), store.offset(row) + table.offset, count);
    }
  }

  /** About how large a snapshot would be. */
  long bytes(SnapshotScope scope) {
    long rows = scope == SnapshotScope.WHOLE ? store.size() : changed.cardinality();
    return rows * ((long) tables.size() * Long.BYTES + (long) floats * Float.BYTES);
  }

  /** The rows as they are now. An earlier snapshot that is still being written becomes invalid. */
  RowSnapshot freeze(SnapshotScope scope) {
    if (scope == SnapshotScope.WHOLE) {
      changed.set(0, store.size());
    }
    snapshot = new RowSnapshot(store.view(), changed, tables.size());
    changed = new BitSet(store.size());
    return snapshot;
  }

  private void divide(KeyIndex keys, Consumer<TaskThreads.Share> work) {
    threads.divide((long) keys.size() * (KEY_COST + floats), work);
  }

  private void find(KeyIndex keys, int from, int to, int[] rows) {
    long sum = 0;
    for (int slot = from; slot < to; slot++) {
      rows[slot] = hash(keys.key(slot));
    }
    for (int slot = from; slot < to; slot++) {
      sum += index.firstCell(rows[slot]);
    }
    touched = sum;
    for (int slot = from; slot < to; slot++) {
      rows[slot] = index.guess(rows[slot]);
    }
    for (int slot = from; slot < to; slot++) {
      long key = keys.key(slot);
      if (rows[slot] != GroupKeys.NO_ROW && store.key(rows[slot]) != key) {
        rows[slot] = index.find(hash(key), key, store);
      }
    }
  }

  /** Gives a row to each key that has none, marks the rows as changed, and lets a snapshot copy. */
  private void prepareToWrite(KeyIndex keys, int[] rows, long updatesSoFar) {
    int count = keys.size();
    if (unknown.length < count) {
      unknown = new int[count + (count >> 2)];
    }
    int unknowns = 0;
    for (int slot = 0; slot < count; slot++) {
      unknown[unknowns] = slot;
      unknowns += rows[slot] >>> 31;
    }
    for (int from = 0; from < unknowns; from += BLOCK_KEYS) {
      findOrAdd(keys, from, Math.min(unknowns, from + BLOCK_KEYS), rows, updatesSoFar);
    }
    for (int slot = 0; slot < count; slot++) {
      changed.set(rows[slot]);
    }
    if (snapshot != null && !snapshot.preserve(rows, count)) {
      snapshot = null;
    }
  }

  /** Another batch may have added a key since it was pulled, so each is looked for again. */
  private void findOrAdd(KeyIndex keys, int from, int to, int[] rows, long updatesSoFar) {
    long sum = 0;
    for (int i = from; i < to; i++) {
      sum += index.firstCell(hash(keys.key(unknown[i])));
    }
    touched = sum;
    for (int i = from; i < to; i++) {
      long key = keys.key(unknown[i]);
      int row = index.find(hash(key), key, store);
      if (row == GroupKeys.NO_ROW) {
        row = store.add(key);
        index.add(hash(key), row);
        for (SparseTable table : tables) {
          table.initialize(store, row, key, updatesSoFar);
        }
      }
      rows[unknown[i]] = row;
    }
  }

  private static int hash(long key) {
    return (int) Partitions.mix(key);
  }
}
