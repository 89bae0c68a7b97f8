package io.weft.ps.table;

/**
 * Finds the rows of a few keys at once. In a large table a key costs three reads from main memory,
 * each of which waits for the one before. Taken in stages, the waits of many keys overlap. For one
 * thread.
 */
final class Lookup {
  private static final int SIZE = 128;

  private final SparsePartition[] partitions;
  private final int firstPartition;
  private final int lastFloat;
  private final int[] slots = new int[SIZE];
  private final long[] hashes = new long[SIZE];
  private final int[] guesses = new int[SIZE];
  private int size;

  /** Keeps the JIT from dropping reads whose only use is to fill the cache. */
  @SuppressWarnings("unused")
  private long touched;

  Lookup(SparsePartition[] partitions, int firstPartition, int stride) {
    this.partitions = partitions;
    this.firstPartition = firstPartition;
    // The processor fetches the rest of a longer row by itself.
    this.lastFloat = Math.min(stride, 32) - 1;
  }

  /**
   * Takes the next keys that are in one thread's share of the partitions, and returns the slot to
   * go on from.
   */
  int next(KeyIndex keys, int from, int to, Cores.Share share) {
    int lowest = firstPartition + share.start(partitions.length);
    int highest = firstPartition + share.end(partitions.length) - 1;
    int slot = from;
    int count = 0;
    for (; slot < to && count < SIZE; slot++) {
      long hash = Partitions.mix(keys.key(slot));
      int partition = Partitions.ofHash(hash);
      slots[count] = slot;
      hashes[count] = hash;
      count += ~((partition - lowest) | (highest - partition)) >>> 31;
    }
    size = count;
    fetch();
    return slot;
  }

  int size() {
    return size;
  }

  /** The slot that key {@code i} has in its batch. */
  int slot(int i) {
    return slots[i];
  }

  SparsePartition partition(int i) {
    return partitions[Partitions.ofHash(hashes[i]) - firstPartition];
  }

  /** The row of key {@code i}, or -1. */
  int row(int i, long key) {
    KeyIndex stored = partition(i).keys();
    return guesses[i] < 0 || stored.key(guesses[i]) == key ? guesses[i] : stored.find(key);
  }

  private void fetch() {
    long sum = 0;
    for (int i = 0; i < size; i++) {
      sum += partition(i).keys().touch((int) hashes[i]);
    }
    for (int i = 0; i < size; i++) {
      guesses[i] = partition(i).keys().guess((int) hashes[i]);
    }
    for (int i = 0; i < size; i++) {
      int row = guesses[i];
      if (row >= 0) {
        SparsePartition partition = partition(i);
        float[] block = partition.block(row);
        int at = partition.offset(row);
        sum +=
            partition.keys().key(row)
                + Float.floatToRawIntBits(block[at])
                + Float.floatToRawIntBits(block[at + lastFloat]);
      }
    }
    touched = sum;
  }
}
