package io.weft.ps.table;

import com.google.common.math.IntMath;
import java.util.Arrays;

/**
 * Finds a row's number from 32 bits of its key's hash, by extendible hashing. The hash's high bits
 * choose a page, and its low bits a cell in that page, from which the search goes on in order. A
 * page that is full splits in two. So growing never stops the server for long, reads no row and
 * leaves no garbage.
 *
 * <p>While all keys are small numbers, as LibSVM's mostly are, an array also gives each one's row
 * at once.
 *
 * <p>Keys may share a hash, so the caller checks the key of the row that it is given. Any number of
 * threads may search while none adds.
 */
final class RowIndex {
  private static final int CELL_BITS = 14;
  private static final int CELLS = 1 << CELL_BITS;
  private static final int PAGE_BYTES = CELLS * Long.BYTES;
  private static final int MOST_TAKEN = CELLS / 5 * 4;

  // After its cells a page has their count, and the number of high bits that their hashes share.
  private static final int TAKEN = PAGE_BYTES;
  private static final int SHARED_BITS = TAKEN + Long.BYTES;

  /** Keys from 0 up to this may be looked up without hashing. */
  private static final int MOST_SMALL_KEYS = 1 << 22;

  /** They are, once at least one in this many of the numbers up to the highest is a key. */
  private static final int PLACES_PER_SMALL_KEY = 16;

  private final NativeMemory memory = new NativeMemory();

  /**
   * The pages' addresses. An empty cell is 0. Any other has a hash in its high half, and a row plus
   * one in its low.
   */
  private long[] pages = {newPage(0)};

  /** The number of high bits that choose among {@link #pages}. */
  private int pageBits;

  private final long[] splitting = new long[CELLS];

  /**
   * For every key below its length, the row plus one, or 0. It is empty once any key is not small.
   */
  private int[] rowsOfSmallKeys = {};

  /** The bits of all keys together. */
  private long span;

  /**
   * Writes the rows of {@code count} keys, from {@code at} on, and returns true, if all are small
   * enough to need no search.
   */
  boolean findSmall(long[] keys, int first, int count, int[] rows, int at) {
    int[] known = rowsOfSmallKeys;
    long bits = 0;
    for (int i = first; known.length > 0 && i < first + count; i++) {
      bits |= keys[i];
    }
    if (bits < 0 || bits >= known.length) {
      return false;
    }
    for (int i = 0; i < count; i++) {
      rows[at + i] = known[(int) keys[first + i]] - 1;
    }
    return true;
  }

  /** Writes the address of the cell at which the search for each hash starts. */
  void firstCells(int[] hashes, int count, long[] cells) {
    long[] directory = pages;
    int shift = Integer.SIZE - pageBits;
    for (int i = 0; i < count; i++) {
      int place = (int) (Integer.toUnsignedLong(hashes[i]) >>> shift);
      cells[i] = cellOf(directory[place & (directory.length - 1)], hashes[i]);
    }
  }

  /**
   * Writes, from {@code at} on, the row of the first key with each hash, or {@link
   * GroupKeys#NO_ROW}. Most are in their first cell. A loop without a branch takes those and lists
   * the others, which a second loop then searches for.
   */
  void guess(int[] hashes, long[] firstCells, int count, int[] rows, int at, int[] others) {
    int listed = 0;
    for (int i = 0; i < count; i++) {
      long cell = NativeMemory.getLong(firstCells[i]);
      int difference = hashIn(cell) ^ hashes[i];
      rows[at + i] = rowIn(cell);
      others[listed] = i;
      listed += (difference | -difference) >>> 31;
    }
    for (int other = 0; other < listed; other++) {
      int i = others[other];
      long page = firstCells[i] - cellOf(0, hashes[i]);
      long cell = NativeMemory.getLong(firstCells[i]);
      for (int place = hashes[i]; cell != 0 && hashIn(cell) != hashes[i]; ) {
        cell = NativeMemory.getLong(cellOf(page, ++place));
      }
      rows[at + i] = rowIn(cell);
    }
  }

  /** The row with this hash that holds the key, or {@link GroupKeys#NO_ROW}. */
  int find(int hash, long key, RowStore rows) {
    long page = pageOf(hash);
    for (int at = hash; ; at++) {
      long cell = NativeMemory.getLong(cellOf(page, at));
      if (cell == 0 || (hashIn(cell) == hash && RowStore.keyAt(rows.address(rowIn(cell))) == key)) {
        return rowIn(cell);
      }
    }
  }

  /** Enters the store's newest row. */
  void add(int hash, long key, RowStore rows) {
    int row = rows.size() - 1;
    span |= key;
    if (span < 0 || span >= MOST_SMALL_KEYS) {
      rowsOfSmallKeys = rowsOfSmallKeys.length == 0 ? rowsOfSmallKeys : new int[0];
    } else if (key < rowsOfSmallKeys.length) {
      rowsOfSmallKeys[(int) key] = row + 1;
    } else if (span < (long) PLACES_PER_SMALL_KEY * row) {
      rowsOfSmallKeys = new int[IntMath.ceilingPowerOfTwo((int) span + 1)];
      for (int each = 0; each <= row; each++) {
        rowsOfSmallKeys[(int) RowStore.keyAt(rows.address(each))] = each + 1;
      }
    }

    while (NativeMemory.getLong(pageOf(hash) + TAKEN) == MOST_TAKEN) {
      split(hash);
    }
    put((long) hash << Integer.SIZE | (row + 1));
  }

  private void put(long cell) {
    long page = pageOf(hashIn(cell));
    int at = hashIn(cell);
    while (NativeMemory.getLong(cellOf(page, at)) != 0) {
      at++;
    }
    NativeMemory.putLong(cellOf(page, at), cell);
    NativeMemory.putLong(page + TAKEN, NativeMemory.getLong(page + TAKEN) + 1);
  }

  private void split(int hash) {
    long full = pageOf(hash);
    int bits = (int) NativeMemory.getLong(full + SHARED_BITS) + 1;
    if (bits > Integer.SIZE - CELL_BITS) {
      throw RowStore.tooManyKeys();
    }
    if (bits > pageBits) {
      long[] before = pages;
      pages = new long[2 * before.length];
      Arrays.setAll(pages, place -> before[place / 2]);
      pageBits++;
    }
    int half = 1 << (pageBits - bits);
    int upper = (placeOf(hash) & -half) | half;
    Arrays.fill(pages, upper, upper + half, newPage(bits));
    NativeMemory.putLong(full + SHARED_BITS, bits);
    NativeMemory.putLong(full + TAKEN, 0);
    for (int at = 0; at < CELLS; at++) {
      splitting[at] = NativeMemory.getLong(cellOf(full, at));
      NativeMemory.putLong(cellOf(full, at), 0);
    }
    for (long cell : splitting) {
      if (cell != 0) {
        put(cell);
      }
    }
  }

  private static long cellOf(long page, int at) {
    return page + (long) (at & (CELLS - 1)) * Long.BYTES;
  }

  private long pageOf(int hash) {
    return pages[placeOf(hash)];
  }

  private int placeOf(int hash) {
    return (int) (Integer.toUnsignedLong(hash) >>> (Integer.SIZE - pageBits));
  }

  private long newPage(int sharedBits) {
    long page = memory.allocate(SHARED_BITS + Long.BYTES);
    NativeMemory.putLong(page + SHARED_BITS, sharedBits);
    return page;
  }

  private static int hashIn(long cell) {
    return (int) (cell >>> Integer.SIZE);
  }

  private static int rowIn(long cell) {
    return (int) cell - 1;
  }
}
