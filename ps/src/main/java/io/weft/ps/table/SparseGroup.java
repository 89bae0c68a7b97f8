package io.weft.ps.table;

import com.google.common.primitives.Longs;
import io.weft.api.Table;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.ps.keys.KeyIndex;
import io.weft.ps.keys.PendingKeys;
import java.lang.ref.Reference;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One server's rows of a group of sparse tables. A key has one row, in which the {@link
 * SparseTable}s lie side by side, so it is looked up once for all of them. A key gets its row at
 * the first update at which the {@link KeyRules} admit it; a read leaves no trace.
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
  final RowStore store;
  final PendingKeys pending = new PendingKeys();
  private final KeyRules rules;

  /** The place of the group's counts in a gradient, if the rules count rows. */
  private final int countsTable;

  /** For each row, the jobs since one saw its key. Null in a job that has seen them all. */
  final @Nullable SparseTable ages;

  private final int floats;

  /** A bit for each row, set if it was written since the last snapshot. */
  private long[] changed = {};

  private @Nullable RowSnapshot snapshot;
  private int[] unknown = new int[0];

  // One for each thread. A key without a row is read as zeros, and its update goes to a row that
  // nothing reads.
  private final RowBlock[] blocks;
  private final RowBlock[] updateBlocks;

  SparseGroup(int group, List<Table> model, LearningSettings learning, TaskThreads threads) {
    this.group = group;
    this.threads = threads;
    rules = KeyRules.of(learning.options());
    countsTable = model.size() + group;
    List<Table> stored = rules.stored(model);
    TableGroups groups = TableGroups.of(model);
    int offset = 0;
    for (int t = 0; t < stored.size(); t++) {
      if (stored.get(t).isSparse() && groups.groupOf(stored.get(t)) == group) {
        SparseTable table = new SparseTable(t, stored.get(t), offset, learning, threads.count());
        tables.add(table);
        offset += table.stride * Float.BYTES;
      }
    }
    ages = rules.hasAges() && !tables.isEmpty() ? tables.remove(tables.size() - 1) : null;
    floats = offset / Float.BYTES;
    store = new RowStore(floats);
    blocks = Stream.generate(this::newBlock).limit(threads.count()).toArray(RowBlock[]::new);
    updateBlocks = Stream.generate(this::newBlock).limit(threads.count()).toArray(RowBlock[]::new);
  }

  /** The model's tables, and last any ages. */
  List<SparseTable> storedTables() {
    return Stream.concat(tables.stream(), Stream.ofNullable(ages)).toList();
  }

  RowBlock newBlock() {
    RowStore spare = store.emptyCopy();
    spare.add(0);
    return new RowBlock(index, store, spare, floats);
  }

  /** How many jobs in a row, up to this one, have not seen the key of the row at an address. */
  float ageAt(long address) {
    return ages == null ? 0 : NativeMemory.getFloat(address + ages.offset);
  }

  /** Whether the saved model will lack the row at an address. */
  boolean isExpired(long address) {
    return ageAt(address) >= rules.expireAfter();
  }

  /**
   * Copies out the weights of the group's keys, and notes their rows. A key without a row gets its
   * initial weights, or zeros if {@code asSaved} or if it may never get a row.
   */
  void read(Parameters weights, boolean asSaved) {
    KeyIndex keys = weights.keys(group);
    int[] rows = weights.allKeys().rows(group);
    tables.forEach(table -> weights.fit(table.number));
    if (rules.countsRows() && !tables.isEmpty()) {
      weights.fit(countsTable);
    }
    boolean startsRows = !asSaved && !rules.countsRows();
    forEachBlock(
        keys,
        (thread, from, count) -> {
          RowBlock block = blocks[thread];
          block.find(keys, from, count, rows);
          for (SparseTable table : tables) {
            float[] out = weights.values(table.number);
            table.read(block.addresses, from, count, out);
            for (int slot = from; startsRows && block.lacksRows && slot < from + count; slot++) {
              if (rows[slot] == GroupKeys.NO_ROW) {
                table.readInitial(keys.key(slot), slot, out);
              }
            }
            for (int i = 0; asSaved && ages != null && i < count; i++) {
              if (isExpired(block.addresses[i])) {
                Arrays.fill(out, (from + i) * table.width, (from + i + 1) * table.width, 0);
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
    // A key that is admitted now was pulled as zeros, and not as the weights that its row starts
    // with.
    if (before != null && rules.countsRows()) {
      read(before, false);
    }
    prepareToWrite(
        keys, rows, step.number() - 1, rules.countsRows() ? gradient.values(countsTable) : null);
    tables.forEach(table -> table.begin(step));
    forEachBlock(
        keys,
        (thread, from, count) -> {
          RowBlock block = updateBlocks[thread];
          block.fetch(rows, from, count);
          for (int i = 0; ages != null && i < count; i++) {
            NativeMemory.putFloat(block.addresses[i] + ages.offset, 0);
          }
          for (SparseTable table : tables) {
            if (before != null && !rules.countsRows()) {
              table.read(block.addresses, from, count, before.values(table.number));
            }
            table.update(thread, block.addresses, from, count, gradient.values(table.number));
          }
        });
  }

  /** Sets the first {@code count} of a table's numbers for each key, from consecutive runs. */
  void set(SparseTable table, KeyIndex keys, FloatBuffer numbers, int count) {
    float[] run = new float[count];
    load(
        keys,
        address -> {
          numbers.get(run);
          NativeMemory.write(run, 0, address + table.offset, count);
        });
  }

  /** Gives each key a row unless it has one, and has the action fill in the row at each address. */
  void load(KeyIndex keys, LongConsumer action) {
    int[] rows = new int[keys.size()];
    try {
      for (int from = 0; from < rows.length; from += RowBlock.SIZE) {
        blocks[0].find(keys, from, Math.min(RowBlock.SIZE, rows.length - from), rows);
      }
      prepareToWrite(keys, rows, 0, null);
      for (int from = 0; from < rows.length; from += RowBlock.SIZE) {
        int count = Math.min(RowBlock.SIZE, rows.length - from);
        blocks[0].fetch(rows, from, count);
        for (int i = 0; i < count; i++) {
          action.accept(blocks[0].addresses[i]);
        }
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
    return rows * ((long) storedTables().size() * Long.BYTES + (long) floats * Float.BYTES)
        + pending.bytes(scope == SnapshotScope.CHANGES);
  }

  /** The rows as they are now. An earlier snapshot that is still being written becomes invalid. */
  RowSnapshot freeze(SnapshotScope scope) {
    BitSet rows = BitSet.valueOf(changed);
    if (scope == SnapshotScope.WHOLE) {
      rows.set(0, store.size());
    }
    Arrays.fill(changed, 0);
    snapshot = new RowSnapshot(store.view(), rows, storedTables().size());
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

  /**
   * Gives a row to each key that has none, marks the rows as changed, and lets a snapshot copy.
   *
   * @param counts by slot, the rows to count for each key; null to admit them all
   */
  private void prepareToWrite(
      KeyIndex keys, int[] rows, long updatesSoFar, float @Nullable [] counts) {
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
    if (counts != null) {
      unknowns = admit(keys, unknowns, rows, counts);
    }
    for (int from = 0; from < unknowns; from += RowBlock.SIZE) {
      findOrAdd(keys, from, Math.min(unknowns, from + RowBlock.SIZE), rows, updatesSoFar);
    }
    long[] bits = Longs.ensureCapacity(changed, store.size() / Long.SIZE + 1, changed.length / 4);
    for (int slot = 0; slot < count; slot++) {
      if (rows[slot] != GroupKeys.NO_ROW) {
        bits[rows[slot] >>> 6] |= 1L << rows[slot];
      }
    }
    changed = bits;
    if (snapshot != null && !snapshot.preserve(rows, count)) {
      snapshot = null;
    }
  }

  /**
   * Counts the unknown keys, and leaves in their list those that are due a row. All are counted
   * before any is judged, so their order does not matter even if two share a count.
   */
  private int admit(KeyIndex keys, int unknowns, int[] rows, float[] counts) {
    for (int from = 0; from < unknowns; from += RowBlock.SIZE) {
      int to = Math.min(unknowns, from + RowBlock.SIZE);
      blocks[0].fetchCells(keys, unknown, from, to - from);
      for (int i = from; i < to; i++) {
        long key = keys.key(unknown[i]);
        rows[unknown[i]] = index.find(RowBlock.hash(key), key, store);
        if (rows[unknown[i]] == GroupKeys.NO_ROW && counts[unknown[i]] > 0) {
          pending.add(key, (int) counts[unknown[i]]);
        }
      }
    }
    int admitted = 0;
    for (int i = 0; i < unknowns; i++) {
      int slot = unknown[i];
      if (rows[slot] == GroupKeys.NO_ROW
          && counts[slot] > 0
          && pending.count(keys.key(slot)) >= rules.minCount()) {
        unknown[admitted++] = slot;
      }
    }
    return admitted;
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
        if (ages != null) {
          // A saved key is this old unless its state says otherwise. An update makes it 0.
          NativeMemory.putFloat(store.address(row) + ages.offset, 1);
          if (!rules.countsRows() && pending.count(key) > 0) {
            // An earlier job had a higher --min-count. Having reached this one, the key is no
            // longer pending.
            pending.add(key, 1);
          }
        }
      }
      rows[unknown[i]] = row;
    }
  }
}
