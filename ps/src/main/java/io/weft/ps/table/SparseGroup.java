package io.weft.ps.table;

import com.google.common.primitives.Longs;
import io.weft.api.Table;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.ps.keys.KeyIndex;
import java.lang.ref.Reference;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One server's rows of a group of sparse tables. A key has one row, in which the {@link
 * SparseTable}s lie side by side, so it is looked up once for all of them. A key gets its row at
 * its first update; a read leaves no trace.
 *
 * <p>For the server's thread, which shares a large batch's keys among the server's cores. The keys
 * are distinct, so the result does not depend on the number of cores.
 */
final class SparseGroup {

  /** Finding a key takes about as long as moving this many numbers. */
  private static final int KEY_COST = 16;

  private final int group;
  private final TaskThreads threads;
  private final List<SparseTable> tables = new ArrayList<>();
  private final RowIndex index = new RowIndex();
  private final RowStore store;
  private final int floats;

  /** A bit for each row, set if it was written since the last snapshot. */
  private long[] changed = {};

  private @Nullable RowSnapshot snapshot;
  private int[] unknown = new int[0];

  /** One for each thread. */
  private final RowBlock[] blocks;

  SparseGroup(int group, List<Table> all, LearningSettings learning, TaskThreads threads) {
    this.group = group;
    this.threads = threads;
    TableGroups groups = TableGroups.of(all);
    int offset = 0;
    for (int t = 0; t < all.size(); t++) {
      if (all.get(t).isSparse() && groups.groupOf(all.get(t)) == group) {
        SparseTable table = new SparseTable(t, all.get(t), offset, learning, threads.count());
        tables.add(table);
        offset += table.stride * Float.BYTES;
      }
    }
    floats = offset / Float.BYTES;
    store = new RowStore(floats);
    RowStore zeros = store.emptyCopy();
    zeros.add(0);
    blocks = new RowBlock[threads.count()];
    Arrays.setAll(blocks, thread -> new RowBlock(index, store, zeros, floats));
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
    forEachBlock(
        keys,
        (thread, from, count) -> {
          RowBlock block = blocks[thread];
          block.find(keys, from, count, rows);
          for (SparseTable table : tables) {
            float[] out = weights.values(table.number);
            table.read(block.addresses, from, count, out);
            for (int slot = from; !asSaved && block.lacksRows && slot < from + count; slot++) {
              if (rows[slot] == GroupKeys.NO_ROW) {
                table.readInitial(keys.key(slot), slot, out);
              }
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
    forEachBlock(
        keys,
        (thread, from, count) -> {
          RowBlock block = blocks[thread];
          block.fetch(rows, from, count);
          for (SparseTable table : tables) {
            if (before != null) {
              table.read(block.addresses, from, count, before.values(table.number));
            }
            table.update(thread, block.addresses, from, count, gradient.values(table.number));
          }
        });
  }

  /** Sets the first {@code count} of a table's numbers for each key, from consecutive runs. */
  void set(SparseTable table, KeyIndex keys, FloatBuffer numbers, int count) {
    int[] rows = new int[keys.size()];
    Arrays.fill(rows, GroupKeys.NO_ROW);
    prepareToWrite(keys, rows, 0);
    float[] run = new float[count];
    try {
      for (int row : rows) {
        numbers.get(run);
        NativeMemory.write(run, 0, store.address(row) + table.offset, count);
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** About how large a snapshot would be. */
  long bytes(SnapshotScope scope) {
    long rows =
        scope == SnapshotScope.WHOLE
            ? store.size()
            : Arrays.stream(changed).map(Long::bitCount).sum();
    return rows * ((long) tables.size() * Long.BYTES + (long) floats * Float.BYTES);
  }

  /** The rows as they are now. An earlier snapshot that is still being written becomes invalid. */
  RowSnapshot freeze(SnapshotScope scope) {
    BitSet rows = BitSet.valueOf(changed);
    if (scope == SnapshotScope.WHOLE) {
      rows.set(0, store.size());
    }
    Arrays.fill(changed, 0);
    snapshot = new RowSnapshot(store.view(), rows, tables.size());
    return snapshot;
  }

  private interface BlockWork {
    void run(int thread, int from, int count);
  }

  private void forEachBlock(KeyIndex keys, BlockWork work) {
    try {
      threads.divide(
          (long) keys.size() * (KEY_COST + floats),
          share -> {
            int end = share.end(keys.size());
            for (int from = share.start(keys.size()); from < end; from += RowBlock.SIZE) {
              work.run(share.index(), from, Math.min(RowBlock.SIZE, end - from));
            }
          });
    } finally {
      Reference.reachabilityFence(this);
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
      if (rows[slot] == GroupKeys.NO_ROW) {
        unknown[unknowns++] = slot;
      }
    }
    for (int from = 0; from < unknowns; from += RowBlock.SIZE) {
      findOrAdd(keys, from, Math.min(unknowns, from + RowBlock.SIZE), rows, updatesSoFar);
    }
    long[] bits = Longs.ensureCapacity(changed, store.size() / Long.SIZE + 1, changed.length / 4);
    for (int slot = 0; slot < count; slot++) {
      bits[rows[slot] >>> 6] |= 1L << rows[slot];
    }
    changed = bits;
    if (snapshot != null && !snapshot.preserve(rows, count)) {
      snapshot = null;
    }
  }

  /** Another batch may have added a key since it was pulled, so each is looked for again. */
  private void findOrAdd(KeyIndex keys, int from, int to, int[] rows, long updatesSoFar) {
    blocks[0].fetchCells(keys, unknown, from, to - from);
    for (int i = from; i < to; i++) {
      long key = keys.key(unknown[i]);
      int row = index.find(RowBlock.hash(key), key, store);
      if (row == GroupKeys.NO_ROW) {
        row = store.add(key);
        index.add(RowBlock.hash(key), key, store);
        for (SparseTable table : tables) {
          table.initialize(store.address(row), key, updatesSoFar);
        }
      }
      rows[unknown[i]] = row;
    }
  }
}
