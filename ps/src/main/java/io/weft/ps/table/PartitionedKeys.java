package io.weft.ps.table;

import java.util.Arrays;

/**
 * A batch's keys sorted by partition, and otherwise in their original order. Visiting them in this
 * order touches far fewer pages of memory at a time. Reusable.
 */
final class PartitionedKeys {
  private final Partitions held;
  private final int[] starts;
  private long[] unsorted = new long[0];
  private long[] hashes = new long[0];
  private int[] slots = new int[0];

  PartitionedKeys(Partitions held) {
    this.held = held;
    this.starts = new int[held.end() - held.first() + 2];
  }

  void sort(KeyIndex keys) {
    int count = keys.size();
    if (slots.length < count) {
      slots = new int[count + (count >> 2)];
      hashes = new long[slots.length];
      unsorted = new long[slots.length];
    }
    Arrays.fill(starts, 0);
    for (int slot = 0; slot < count; slot++) {
      unsorted[slot] = Partitions.mix(keys.key(slot));
      starts[partitionOf(unsorted[slot]) + 2]++;
    }
    for (int p = 2; p < starts.length; p++) {
      starts[p] += starts[p - 1];
    }
    for (int slot = 0; slot < count; slot++) {
      int at = starts[partitionOf(unsorted[slot]) + 1]++;
      slots[at] = slot;
      hashes[at] = unsorted[slot];
    }
  }

  /** The place of a partition's first key. Partitions are counted from the first that is held. */
  int start(int partition) {
    return starts[partition];
  }

  int slot(int place) {
    return slots[place];
  }

  int hash(int place) {
    return (int) hashes[place];
  }

  int partition(int place) {
    return partitionOf(hashes[place]);
  }

  private int partitionOf(long hash) {
    return Partitions.ofHash(hash) - held.first();
  }
}
