package io.weft.ps.keys;

import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * Sorts keys by the run of partitions that holds each, and otherwise keeps their order. A bucket is
 * a server or, if there are as many buckets as partitions, a partition. Reusable.
 */
public final class KeyBuckets {
  private final int buckets;
  private final int[] starts;
  private int[] order = new int[0];
  private int[] owners = new int[0];

  public KeyBuckets(int buckets) {
    this.buckets = buckets;
    this.starts = new int[buckets + 2];
  }

  public void sort(LongBuffer keys) {
    int count = keys.limit();
    if (order.length < count) {
      order = new int[count + (count >> 2)];
      owners = new int[order.length];
    }
    for (int i = 0; i < count; i++) {
      owners[i] = Partitions.serverOf(keys.get(i), buckets);
    }
    Arrays.fill(starts, 0);
    for (int i = 0; i < count; i++) {
      starts[owners[i] + 2]++;
    }
    for (int bucket = 2; bucket < starts.length; bucket++) {
      starts[bucket] += starts[bucket - 1];
    }
    for (int i = 0; i < count; i++) {
      order[starts[owners[i] + 1]++] = i;
    }
  }

  /** The places that the keys had in the buffer, bucket after bucket. */
  public int[] order() {
    return order;
  }

  /** Where a bucket starts in {@link #order}, and the one before it ends. */
  public int start(int bucket) {
    return starts[bucket];
  }
}
