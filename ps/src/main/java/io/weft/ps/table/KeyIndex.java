package io.weft.ps.table;

import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * Distinct 64-bit keys, numbered from zero in the order in which they came: an array of keys under
 * an open-addressing index. The index is built only when something is looked up.
 */
public final class KeyIndex {
  private long[] keys = new long[8];
  private int size;

  /** Each cell is a slot plus one, or 0. It covers the first {@link #indexed} keys. */
  private int[] cells = new int[16];

  private int indexed;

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

  /** The key's slot, which is {@link #size} as it was if the key is new. */
  public int add(long key) {
    if (indexed < size || isCrowded(size + 1)) {
      reindex(size + 1);
    }
    int cell = cellOf(key);
    if (cells[cell] == 0) {
      if (size == keys.length) {
        // Slow growth, because in a server's table this array is a third of the memory.
        keys = Arrays.copyOf(keys, size + Math.max(8, size >> 2));
      }
      keys[size++] = key;
      cells[cell] = size;
      indexed = size;
    }
    return cells[cell] - 1;
  }

  /** The key's slot, or -1. */
  public int find(long key) {
    if (indexed < size) {
      reindex(size);
    }
    return cells[cellOf(key)] - 1;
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

  private int cellOf(long key) {
    int mask = cells.length - 1;
    int cell = (int) Partitions.mix(key) & mask;
    while (cells[cell] != 0 && keys[cells[cell] - 1] != key) {
      cell = (cell + 1) & mask;
    }
    return cell;
  }

  private boolean isCrowded(int count) {
    return count > cells.length - (cells.length >> 2) - (cells.length >> 3);
  }

  private void reindex(int room) {
    if (isCrowded(room)) {
      int length = Integer.highestOneBit(room + room / 2 + room / 8) << 1;
      cells = new int[Math.max(length, cells.length * 2)];
      indexed = 0;
    }
    while (indexed < size) {
      int cell = cellOf(keys[indexed]);
      cells[cell] = ++indexed;
    }
  }
}
