package io.weft.ps.table;

/**
 * Finds the rows of a few keys at once. In a large table a key costs three reads from main memory,
 * each of which waits for the one before. Doing the first read for all the keys, then the second,
 * then the third, lets their waits overlap. For one thread.
 */
final class RowLookup {
  static final int SIZE = 128;

  private final SparsePartition[] partitions;
  private final PartitionedKeys partitioned;
  private final int lastFloat;
  private final int[] guesses = new int[SIZE];
  private int first;

  /** Keeps the JIT from dropping reads whose only use is to fill the cache. */
  @SuppressWarnings("unused")
  private long touched;

  RowLookup(SparsePartition[] partitions, PartitionedKeys partitioned, int stride) {
    this.partitions = partitions;
    this.partitioned = partitioned;
    // Only the start of a long row is prefetched. The processor fetches the rest by itself.
    this.lastFloat = Math.min(stride, 32) - 1;
  }

  /**
   * Brings into the processor's cache the rows of the sorted keys at places [from, to), of which
   * there may be at most {@link #SIZE}.
   */
  void fetch(int from, int to) {
    first = from;
    long sum = 0;
    for (int place = from; place < to; place++) {
      sum += partition(place).keys().touch(partitioned.hash(place));
    }
    for (int place = from; place < to; place++) {
      guesses[place - from] = partition(place).keys().guess(partitioned.hash(place));
    }
    for (int place = from; place < to; place++) {
      int row = guesses[place - from];
      if (row >= 0) {
        SparsePartition partition = partition(place);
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

  SparsePartition partition(int place) {
    return partitions[partitioned.partition(place)];
  }

  /** The row of the key at a place that was fetched, or -1. */
  int row(int place, long key) {
    KeyIndex stored = partition(place).keys();
    int guess = guesses[place - first];
    return guess < 0 || stored.key(guess) == key ? guess : stored.find(key);
  }
}
