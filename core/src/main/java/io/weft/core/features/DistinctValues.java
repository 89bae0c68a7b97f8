package io.weft.core.features;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.weft.core.SplitMix64;
import java.nio.LongBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A sample of a column's distinct keys: those with the lowest hashes, as in the sketch of the k
 * minimum values. It estimates how many keys there are, and how much a key says about the label.
 * Which keys it holds depends only on the set of keys, so each has the labels of all its rows, also
 * after a merge. For one thread.
 */
public final class DistinctValues {
  /** Keys with more rows than about this count alike, so that a few common ones do not decide. */
  private static final double ROWS_FOR_FULL_WEIGHT = 20;

  private final int capacity;
  private final TreeMap<Double, Key> lowest = new TreeMap<>();
  private double limit = 1;

  /** Keys that have been added lately. Most keys of a column repeat, and skip the tree here. */
  private final @Nullable Key[] recent;

  /** One key, and the labels of its rows. */
  private static final class Key {
    final long value;
    long rows;
    double sum;
    double squares;

    Key(long value) {
      this.value = value;
    }
  }

  public DistinctValues(int capacity) {
    this.capacity = capacity;
    recent = new Key[2 * capacity];
  }

  /**
   * How many keys each column's sketch keeps, so that a lane's together stay small. 0 if there is
   * no room.
   */
  public static int capacityFor(int columns) {
    return columns > 2048 ? 0 : Ints.constrainToRange(32_768 / Math.max(1, columns), 64, 1024);
  }

  /** Takes one row's key. A class is given as any number that only this class has. */
  public void add(long key, double label) {
    add(key, 1, label, label * label);
  }

  /** Takes in another sketch. */
  void add(Packed other) {
    for (LongBuffer in = other.unpackLongs(); in.hasRemaining(); ) {
      add(in.get(), in.get(), Double.longBitsToDouble(in.get()), Double.longBitsToDouble(in.get()));
    }
  }

  public Packed pack() {
    LongBuffer out = LongBuffer.allocate(4 * lowest.size());
    for (Key key : lowest.values()) {
      out.put(key.value).put(key.rows);
      out.put(Double.doubleToLongBits(key.sum)).put(Double.doubleToLongBits(key.squares));
    }
    return Packed.ofLongs(out.array());
  }

  /** Whether nearly every one of so many values was new. */
  boolean areNearlyAllNew(long values) {
    return values >= 100 && count() >= 0.9 * values;
  }

  /** The estimate, which is exact below the sketch's capacity. At least 1. */
  double count() {
    return lowest.size() < capacity
        ? Math.max(1, lowest.size())
        : (capacity - 1) / lowest.lastKey();
  }

  /** Whether there were at most so many keys. */
  boolean hasAtMost(int keys) {
    return lowest.size() <= keys && keys < capacity;
  }

  /**
   * The share of the label's variance that is due to the key, from 0 to 1. It is how much more the
   * mean labels of two keys differ than chance would have them. Each key is compared with the next
   * larger one, so a trend along whole numbers, which other features learn, does not count.
   */
  double explainedShare() {
    List<Key> keys =
        lowest.values().stream().sorted(Comparator.comparingLong(key -> key.value)).toList();
    long repeats = keys.stream().mapToLong(key -> key.rows - 1).sum();
    double within =
        keys.stream().mapToDouble(key -> key.squares - key.sum * key.sum / key.rows).sum()
            / repeats;
    double between = 0;
    double weights = 0;
    for (int i = 1; i < keys.size(); i++) {
      Key first = keys.get(i - 1);
      Key second = keys.get(i);
      double step = first.sum / first.rows - second.sum / second.rows;
      double chance = 1.0 / first.rows + 1.0 / second.rows;
      double error = chance + 2 / ROWS_FOR_FULL_WEIGHT;
      between += (step * step - within * chance) / (2 * error * error);
      weights += 1 / (error * error);
    }
    return repeats > 0 && between > 0 ? between / (between + Math.max(0, within) * weights) : 0;
  }

  private void add(long value, long rows, double sum, double squares) {
    long bits = SplitMix64.mix(value + SplitMix64.GAMMA);
    double hash = ((bits >>> 12) + 0.5) * 0x1p-52;
    if (hash >= limit) {
      return;
    }
    int place = ((int) bits >>> 1) % recent.length;
    Key key = recent[place];
    if (key == null || key.value != value) {
      key = lowest.computeIfAbsent(hash, unused -> new Key(value));
      recent[place] = key;
      if (lowest.size() > capacity) {
        limit = requireNonNull(lowest.pollLastEntry()).getKey();
      }
    }
    key.rows += rows;
    key.sum += sum;
    key.squares += squares;
  }
}
