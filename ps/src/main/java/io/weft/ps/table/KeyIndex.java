package io.weft.ps.table;

import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * Distinct 64-bit keys, numbered from zero in the order in which they were added. A key's number is
 * its <em>slot</em>. The keys lie in an array, and are found through an open-addressing hash table
 * of <em>cells</em>. That table is built only when something is looked up.
 */
public final class KeyIndex {
  /** The percentage of cells that may be taken. */
  private final int maxLoad;

  /** The array of keys grows by its length shifted right by this. */
  private final int growthShift;

  private long[] keys = new long[8];
  private int size;

  /**
   * The hash table. An empty cell is 0. Any other holds a key's slot plus one in its low bits, as
   * many bits as it takes to number the cells. The higher bits are from the key's hash, so that a
   * search seldom has to read a wrong key.
   */
  private int[] cells = new int[16];

  /** How many of the keys have been entered in {@link #cells}. */
  private int indexed;

  /** An index that spends memory to be quick, for a batch. */
  public KeyIndex() {
    this(40, 1);
  }

  private KeyIndex(int maxLoad, int growthShift) {
    this.maxLoad = maxLoad;
    this.growthShift = growthShift;
  }

  /** An index of at most 19 bytes a key, for a table. */
  public static KeyIndex compact() {
    return new KeyIndex(80, 3);
  }

  public int size() {
    return size;
  }

  public long key(int slot) {
    return keys[slot];
  }

  public void clear() {
    if (indexed > 0) {
      Arrays.fill(cells, 0);
    }
    size = 0;
    indexed = 0;
  }

  /** Adds a key unless it is there, and returns its slot. A new key gets the next free slot. */
  public int add(long key) {
    if (indexed < size) {
      reindex(size);
    }
    int hash = (int) Partitions.mix(key);
    int cell = cellOf(key, hash);
    return cells[cell] != 0 ? slotIn(cell) : append(key, hash, cell);
  }

  /** The key's slot, or -1. */
  public int find(long key) {
    if (indexed < size) {
      reindex(size);
    }
    return slotIn(cellOf(key, (int) Partitions.mix(key)));
  }

  /** Replaces the keys with the buffer's next ones, which must be distinct. */
  public void set(LongBuffer source, int count) {
    clear();
    if (keys.length < count) {
      keys = new long[count + (count >> 2)];
    }
    source.get(keys, 0, count);
    size = count;
  }

  /** Replaces the keys with another index's, in the same slots. */
  public void set(KeyIndex other) {
    set(other.view(), other.size);
  }

  /** The keys as they are now. Adding more does not disturb the view. */
  public LongBuffer view() {
    return LongBuffer.wrap(keys, 0, size);
  }

  /** Reads the cell at which a search starts, to bring it into the processor's cache. */
  int touch(int hash) {
    return cells[hash & (cells.length - 1)];
  }

  /** The slot that a key of this hash most likely has, or -1. Reads no key. */
  int guess(int hash) {
    int mask = cells.length - 1;
    int cell = hash & mask;
    while (cells[cell] != 0 && ((cells[cell] ^ hash) & ~mask) != 0) {
      cell = (cell + 1) & mask;
    }
    return slotIn(cell);
  }

  private int slotIn(int cell) {
    return (cells[cell] & (cells.length - 1)) - 1;
  }

  private int cellOf(long key, int hash) {
    int mask = cells.length - 1;
    for (int cell = hash & mask; ; cell = (cell + 1) & mask) {
      int content = cells[cell];
      if (content == 0 || (((content ^ hash) & ~mask) == 0 && keys[(content & mask) - 1] == key)) {
        return cell;
      }
    }
  }

  private int append(long key, int hash, int cell) {
    if (size == keys.length) {
      keys = Arrays.copyOf(keys, size + Math.max(8, size >> growthShift));
    }
    keys[size++] = key;
    if (isCrowded(size, cells.length)) {
      reindex(size);
    } else {
      cells[cell] = (hash & -cells.length) | ++indexed;
    }
    return size - 1;
  }

  private boolean isCrowded(int count, int length) {
    return 100L * count > (long) maxLoad * length;
  }

  private void reindex(int count) {
    int length = cells.length;
    while (isCrowded(count, length)) {
      length = Math.multiplyExact(length, 2);
    }
    if (length > cells.length) {
      cells = new int[length];
      indexed = 0;
    }
    while (indexed < count) {
      int hash = (int) Partitions.mix(keys[indexed]);
      cells[cellOf(keys[indexed], hash)] = (hash & -length) | (indexed + 1);
      indexed++;
    }
  }
}
