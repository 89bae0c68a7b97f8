package io.weft.core.features;

import com.google.common.primitives.Ints;
import io.weft.core.SplitMix64;
import java.nio.LongBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A sample of a column's distinct keys: those with the lowest hashes, as in the sketch of the k
 * minimum values. It estimates how many keys there are, and how much a key says about the label.
 * Which keys it holds depends only on the set of keys, so each has the labels of all its rows, also
 * after a merge. For one thread.
 */
public final class DistinctValues {
  /** Keys with more rows than about this count alike, so that a few common ones do not decide. */
  private static final double ROWS_FOR_FULL_WEIGHT = 20;

  // The fields of a cell. The last two are the bits of doubles.
  private static final int VALUE = 0;
  private static final int ROWS = 1;
  private static final int SUM = 2;
  private static final int SQUARES = 3;
  private static final int CELL_LONGS = 4;

  private static final int HASH_BITS = 52;

  private final int capacity;

  /** No key with this hash or a higher one is among the lowest. */
  private long limit = Long.MAX_VALUE;

  /**
   * An open-addressing table, which has room for more than {@link #capacity} keys. Those beyond are
   * dropped when it is full. A cell without rows is empty.
   */
  private long[] cells;

  private int size;

  /** One key, and the labels of its rows. */
  private record Key(long value, long rows, double sum, double squares) {}

  public DistinctValues(int capacity) {
    this.capacity = capacity;
    cells = new long[CELL_LONGS * 16];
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
    if (hash(key) < limit) {
      add(key, 1, label, label * label);
    }
  }

  /** Takes in another sketch. */
  void add(Packed other) {
    for (LongBuffer in = other.unpackLongs(); in.hasRemaining(); ) {
      add(in.get(), in.get(), Double.longBitsToDouble(in.get()), Double.longBitsToDouble(in.get()));
    }
  }

  public Packed pack() {
    List<Key> lowest = lowest();
    LongBuffer out = LongBuffer.allocate(CELL_LONGS * lowest.size());
    for (Key key : lowest) {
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
    return size < capacity
        ? Math.max(1, size)
        : (capacity - 1) / Math.scalb(sortedHashes()[capacity - 1] + 0.5, -HASH_BITS);
  }

  /** Whether there were at most so many keys. */
  boolean hasAtMost(int keys) {
    return size <= keys && keys < capacity;
  }

  /**
   * The share of the label's variance that is due to the key, from 0 to 1. It is how much more the
   * mean labels of two keys differ than chance would have them. Each key is compared with the next
   * larger one, so a trend along whole numbers, which other features learn, does not count.
   */
  double explainedShare() {
    List<Key> keys = lowest();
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

  private static long hash(long value) {
    return SplitMix64.mix(value + SplitMix64.GAMMA) >>> (Long.SIZE - HASH_BITS);
  }

  private void add(long value, long rows, double sum, double squares) {
    if (hash(value) >= limit) {
      return;
    }
    int at = cellOf(value);
    size += cells[at + ROWS] == 0 ? 1 : 0;
    cells[at + VALUE] = value;
    cells[at + ROWS] += rows;
    cells[at + SUM] = Double.doubleToRawLongBits(numberAt(at + SUM) + sum);
    cells[at + SQUARES] = Double.doubleToRawLongBits(numberAt(at + SQUARES) + squares);
    if (size > capacity + capacity / 4 && hasNoRoom()) {
      limit = sortedHashes()[capacity];
      rehash(cells.length);
    } else if (hasNoRoom()) {
      rehash(2 * cells.length);
    }
  }

  private boolean hasNoRoom() {
    return 4 * size > 3 * (cells.length / CELL_LONGS);
  }

  private int cellOf(long value) {
    int at = (int) hash(value) * CELL_LONGS & (cells.length - 1);
    while (cells[at + ROWS] != 0 && cells[at + VALUE] != value) {
      at = (at + CELL_LONGS) & (cells.length - 1);
    }
    return at;
  }

  /** Moves the keys that are below the limit to a new table. */
  private void rehash(int length) {
    long[] old = cells;
    cells = new long[length];
    size = 0;
    for (int at = 0; at < old.length; at += CELL_LONGS) {
      if (old[at + ROWS] != 0 && hash(old[at + VALUE]) < limit) {
        System.arraycopy(old, at, cells, cellOf(old[at + VALUE]), CELL_LONGS);
        size++;
      }
    }
  }

  private long[] sortedHashes() {
    return takenCells().mapToLong(at -> hash(cells[at + VALUE])).sorted().toArray();
  }

  /** The sample, in order of key. */
  private List<Key> lowest() {
    long end = size > capacity ? sortedHashes()[capacity] : limit;
    return takenCells()
        .filter(at -> hash(cells[at + VALUE]) < end)
        .mapToObj(
            at ->
                new Key(
                    cells[at + VALUE],
                    cells[at + ROWS],
                    numberAt(at + SUM),
                    numberAt(at + SQUARES)))
        .sorted(Comparator.comparingLong(Key::value))
        .toList();
  }

  private IntStream takenCells() {
    return IntStream.range(0, cells.length / CELL_LONGS)
        .map(cell -> cell * CELL_LONGS)
        .filter(at -> cells[at + ROWS] != 0);
  }

  private double numberAt(int at) {
    return Double.longBitsToDouble(cells[at]);
  }
}
