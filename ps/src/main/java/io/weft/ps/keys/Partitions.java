package io.weft.ps.keys;

import io.weft.core.SplitMix64;

/**
 * Which server holds what. Keys hash into a fixed number of partitions, a dense table is cut into
 * as many ranges, and each server holds a run of them. Checkpoints depend on all of this.
 *
 * @param first the first partition of a run
 * @param end one past its last
 */
public record Partitions(int first, int end) {
  private static final int BITS = 10;

  public static final int COUNT = 1 << BITS;
  public static final Partitions ALL = new Partitions(0, COUNT);

  public static Partitions ofServer(int index, int servers) {
    return new Partitions(firstOf(index, servers), firstOf(index + 1, servers));
  }

  public static int serverOf(long key, int servers) {
    return (of(key) * servers) >>> BITS;
  }

  public static int of(long key) {
    return (int) (mix(key) >>> (Long.SIZE - BITS));
  }

  /** Where a partition's range starts in a dense table. */
  public static int denseOffset(int partition, int width) {
    return (int) (((long) partition * width) >>> BITS);
  }

  /** A key's hash. The high bits pick the partition, the low ones a place in an index. */
  public static long mix(long value) {
    return SplitMix64.mix(value);
  }

  /** Where this run's part of a dense table starts. */
  public int denseStart(int width) {
    return denseOffset(first, width);
  }

  /** How many of a dense table's numbers this run holds. */
  public int denseLength(int width) {
    return denseOffset(end, width) - denseStart(width);
  }

  public boolean overlaps(Partitions other) {
    return first < other.end && other.first < end;
  }

  public boolean contains(int partition) {
    return first <= partition && partition < end;
  }

  private static int firstOf(int index, int servers) {
    return (index * COUNT + servers - 1) / servers;
  }
}
