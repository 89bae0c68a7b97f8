package io.weft.ps.table;

import io.weft.ps.keys.KeyIndex;
import io.weft.ps.keys.Partitions;

/**
 * The addresses of a few keys' rows, which it has brought into the processor's cache. Each loop
 * over the block makes at most one read from main memory for each key. Those reads do not depend on
 * each other, so their waits overlap. For one thread.
 */
final class RowBlock {
  static final int SIZE = 256;

  /** Only the start of a long row is fetched. The processor fetches the rest by itself. */
  private static final int MOST_FETCHED_BYTES = 256;

  /** A key without a row has the address of the spare row. */
  final long[] addresses = new long[SIZE];

  /** Whether some of the block's keys may have no row. */
  boolean lacksRows;

  private final RowIndex index;
  private final RowStore store;
  private final RowStore spare;
  private final int lastFetched;
  private final int[] hashes = new int[SIZE];
  private final int[] scratch = new int[SIZE];

  /** Keeps the JIT from dropping reads whose only use is to fill the cache. */
  @SuppressWarnings("unused")
  private int touched;

  /** {@code spare} has one row. */
  RowBlock(RowIndex index, RowStore store, RowStore spare, int floats) {
    this.index = index;
    this.store = store;
    this.spare = spare;
    lastFetched = Math.min(floats * Float.BYTES, MOST_FETCHED_BYTES) - Float.BYTES;
  }

  static int hash(long key) {
    return (int) Partitions.mix(key);
  }

  /** Looks up the keys of {@code count} slots, and writes their rows. */
  void find(KeyIndex keys, int from, int count, int[] rows) {
    long[] all = keys.array();
    int first = KeyIndex.FIRST + from;
    if (index.findSmall(all, first, count, rows, from)) {
      fetch(rows, from, count);
      return;
    }
    for (int i = 0; i < count; i++) {
      hashes[i] = hash(all[first + i]);
    }
    touchCells(count);
    index.guess(hashes, addresses, count, rows, from, scratch);
    fetch(rows, from, count);
    for (int i = 0; i < count; i++) {
      if (RowStore.keyAt(addresses[i]) != all[first + i] && rows[from + i] != GroupKeys.NO_ROW) {
        int row = index.find(hashes[i], all[first + i], store);
        rows[from + i] = row;
        addresses[i] = row == GroupKeys.NO_ROW ? spare.address(0) : store.address(row);
        lacksRows = true;
      }
    }
  }

  /** Fetches only the index's cells, for the keys of the slots that are listed. */
  void fetchCells(KeyIndex keys, int[] slots, int from, int count) {
    for (int i = 0; i < count; i++) {
      hashes[i] = hash(keys.key(slots[from + i]));
    }
    touchCells(count);
  }

  /** Fetches rows that are known. */
  void fetch(int[] rows, int from, int count) {
    lacksRows = store.addresses(rows, from, count, spare.address(0), addresses);
    int sum = NativeMemory.touch(addresses, count, -Long.BYTES);
    for (int offset = lastFetched; offset >= 0; offset -= NativeMemory.CACHE_LINE_BYTES) {
      sum += NativeMemory.touch(addresses, count, offset);
    }
    touched = sum;
  }

  private void touchCells(int count) {
    index.firstCells(hashes, count, addresses);
    touched = NativeMemory.touch(addresses, count, 0);
  }
}
