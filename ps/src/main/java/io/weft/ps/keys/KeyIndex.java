package io.weft.ps.keys;

import io.weft.core.SplitMix64;
import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * Distinct 64-bit keys, numbered from zero in the order in which they were added. A key's number is
 * its <em>slot</em>. The keys lie in an array, and are found through an open-addressing hash table
 * of <em>cells</em>. That table is built only when something is looked up.
 */
public final class KeyIndex {
  /** {@link #addAll} makes room for so many keys at a time. */
  private static final int KEYS_AT_ONCE = 512;

  public static final int FIRST = 1;

  /** Up to this size the table has four cells for each key, so that few keys collide. */
  private static final int MOST_SPARE_CELLS = 1 << 17;

  /** The key of slot {@code s} is at {@code s + 1}, so that an empty cell points at no key. */
  private long[] keys = new long[8];

  private int size;

  /** An empty cell is 0. Any other holds a key's slot plus one. */
  private int[] cells = new int[16];

  /** How many of the keys have been entered in {@link #cells}. */
  private int indexed;

  private long clearings;

  public int size() {
    return size;
  }

  public long key(int slot) {
    return keys[slot + 1];
  }

  /** Changes whenever a slot may have lost its key. Adding keys does not change it. */
  public long clearings() {
    return clearings;
  }

  public void clear() {
    if (indexed > 0) {
      Arrays.fill(cells, 0);
    }
    size = 0;
    indexed = 0;
    clearings++;
  }

  /** Adds a key unless it is there, and returns its slot. A new key gets the next free slot. */
  public int add(long key) {
    reserve(1);
    int cell = cellOf(key);
    if (cells[cell] == 0) {
      keys[++size] = key;
      cells[cell] = ++indexed;
    }
    return cells[cell] - 1;
  }

  /** Adds the first {@code count} keys as {@link #add} would, and writes the slot of each. */
  public void addAll(long[] added, int count, int[] slots) {
    addAll(added, 0, count, slots);
  }

  /** The same for the keys of another index. */
  public void addAll(KeyIndex other, int[] slots) {
    addAll(other.keys, FIRST, other.size, slots);
  }

  /** The key's slot, or -1. */
  public int find(long key) {
    if (indexed < size) {
      reserve(0);
    }
    return cells[cellOf(key)] - 1;
  }

  /** Writes the slot, or -1, of each of the keys in a range. Their waits for memory overlap. */
  public void findAll(long[] wanted, int from, int to, int[] slots) {
    reserve(0);
    for (int i = from; i < to; i++) {
      slots[i - from] = cells[cellOf(wanted[i])] - 1;
    }
  }

  /** Replaces the keys with the buffer's next ones, which must be distinct. */
  public void set(LongBuffer source, int count) {
    source.get(replace(count, 0), FIRST, count);
  }

  /** Replaces the keys with another index's, in the same slots. */
  public void set(KeyIndex other) {
    set(other.view(), other.size);
  }

  /** The keys as they are now. Adding more does not disturb the view. */
  public LongBuffer view() {
    return LongBuffer.wrap(keys, 1, size).slice();
  }

  /** The array that has slot 0's key at {@link #FIRST}, for loops that must be quick. */
  public long[] array() {
    return keys;
  }

  /**
   * Replaces the keys with so many distinct ones, which the caller writes into the array that is
   * returned. That has {@code spare} more places after them.
   */
  long[] replace(int count, int spare) {
    clear();
    if (keys.length < FIRST + count + spare) {
      keys = new long[FIRST + count + spare + (count >> 2)];
    }
    size = count;
    return keys;
  }

  void addAll(long[] added, int first, int count, int[] slots) {
    for (int from = 0; from < count; from += KEYS_AT_ONCE) {
      int to = Math.min(count, from + KEYS_AT_ONCE);
      reserve(to - from);
      addReserved(added, first, from, to, slots);
    }
  }

  /**
   * Whether a key is new cannot be predicted, so the loop finds out by arithmetic. Its only branch
   * is for a cell that another key has.
   */
  private void addReserved(long[] added, int first, int from, int to, int[] slots) {
    long[] known = keys;
    int[] table = cells;
    int mask = table.length - 1;
    for (int i = from; i < to; i++) {
      slots[i] = hash(added[first + i]) & mask;
    }
    int last = size;
    for (int i = from; i < to; i++) {
      long key = added[first + i];
      int cell = slots[i];
      int content = table[cell];
      while (((known[content] ^ key) & (-content >> 31)) != 0) {
        cell = (cell + 1) & mask;
        content = table[cell];
      }
      int isNew = (content - 1) >> 31;
      known[last + 1] = key;
      last -= isNew;
      content |= last & isNew;
      table[cell] = content;
      slots[i] = content - 1;
    }
    size = last;
    indexed = last;
  }

  private static int hash(long key) {
    long product = key * SplitMix64.GAMMA;
    return (int) (((product ^ product >>> 32) * SplitMix64.GAMMA) >>> 32);
  }

  private int cellOf(long key) {
    int mask = cells.length - 1;
    int cell = hash(key) & mask;
    while (((keys[cells[cell]] ^ key) & (-cells[cell] >> 31)) != 0) {
      cell = (cell + 1) & mask;
    }
    return cell;
  }

  /** Makes room for so many more keys, and enters those that are not yet in the cells. */
  private void reserve(int more) {
    int most = size + more;
    if (keys.length <= most) {
      keys = Arrays.copyOf(keys, 1 + most + (most >> 1));
    }
    int length = cells.length;
    while (most > length >> (length < MOST_SPARE_CELLS ? 2 : 1)) {
      length = Math.multiplyExact(length, 2);
    }
    if (length > cells.length) {
      cells = new int[length];
      indexed = 0;
    }
    // The keys are distinct, so they need only an empty cell.
    int[] table = cells;
    for (int place = indexed + 1; place <= size; place++) {
      int cell = hash(keys[place]) & (length - 1);
      while (table[cell] != 0) {
        cell = (cell + 1) & (length - 1);
      }
      table[cell] = place;
    }
    indexed = size;
  }
}
