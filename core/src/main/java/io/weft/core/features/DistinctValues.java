package io.weft.core.features;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import java.util.TreeSet;

/**
 * Estimates how many distinct keys there are, from the lowest of their hashes: the sketch of the k
 * minimum values. It depends only on the set of keys, so merges repeat exactly. For one thread.
 */
public final class DistinctValues {
  private final int capacity;
  private final TreeSet<Double> lowest = new TreeSet<>();
  private double limit = 1;

  /** Hashes that have been added lately. Most keys of a column repeat, and skip the tree here. */
  private final double[] recent;

  public DistinctValues(int capacity) {
    this.capacity = capacity;
    recent = new double[2 * capacity];
  }

  /**
   * How many hashes each column's sketch keeps, so that a lane's together stay small. 0 if there is
   * no room.
   */
  public static int capacityFor(int columns) {
    return columns > 2048 ? 0 : Ints.constrainToRange(32_768 / Math.max(1, columns), 64, 1024);
  }

  /** Takes a key's hash, spread evenly between 0 and 1. */
  public void add(double hash) {
    if (hash >= limit) {
      return;
    }
    int place = (int) (hash * recent.length);
    if (recent[place] != hash && lowest.add(hash) && lowest.size() > capacity) {
      limit = requireNonNull(lowest.pollLast());
    }
    recent[place] = hash;
  }

  /** The hashes that another sketch must {@link #add} to take this one in. */
  public double[] hashes() {
    return Doubles.toArray(lowest);
  }

  /** Whether nearly every one of so many values was new. */
  boolean areNearlyAllNew(long values) {
    return values >= 100 && count() >= 0.9 * values;
  }

  /** The estimate, which is exact below the sketch's capacity. At least 1. */
  double count() {
    return lowest.size() < capacity ? Math.max(1, lowest.size()) : (capacity - 1) / lowest.last();
  }

  /** Whether there were at most so many keys. */
  boolean hasAtMost(int keys) {
    return lowest.size() <= keys && keys < capacity;
  }
}
