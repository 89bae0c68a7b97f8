package io.weft.ps.table;

import java.util.Arrays;

/**
 * Finds a row's number from 32 bits of its key's hash, by extendible hashing. The hash's high bits
 * choose a page, and its low bits a cell in that page, from which the search goes on in order. A
 * page that is full splits in two. So growing never stops the server for long, reads no row and
 * leaves no garbage.
 *
 * <p>Keys may share a hash, so the caller checks the key of the row that it is given. Any number of
 * threads may search while none adds.
 */
final class RowIndex {
  private static final int CELL_BITS = 14;
  private static final int CELLS = 1 << CELL_BITS;
  private static final int MASK = CELLS - 1;
  private static final int MOST_TAKEN = CELLS / 5 * 4;

  // After its cells a page has their count, and the number of high bits that their hashes share.
  private static final int TAKEN = CELLS;
  private static final int SHARED_BITS = CELLS + 1;

  /** An empty cell is 0. Any other has a hash in its high half, and a row plus one in its low. */
  private long[][] pages = {newPage(0)};

  /** The number of high bits that choose among {@link #pages}. */
  private int pageBits;

  private final long[] splitting = new long[CELLS];

  /** The cell at which a search starts. Reading it brings it into the processor's cache. */
  long firstCell(int hash) {
    return pageOf(hash)[hash & MASK];
  }

  /** The row of the first key with this hash, or {@link GroupKeys#NO_ROW}. */
  int guess(int hash) {
    long[] page = pageOf(hash);
    long cell = page[hash & MASK];
    for (int at = hash; cell != 0 && hashIn(cell) != hash; ) {
      cell = page[++at & MASK];
    }
    return rowIn(cell);
  }

  /** The row with this hash that holds the key, or {@link GroupKeys#NO_ROW}. */
  int find(int hash, long key, RowStore rows) {
    long[] page = pageOf(hash);
    for (int at = hash; ; at++) {
      long cell = page[at & MASK];
      if (cell == 0 || (hashIn(cell) == hash && rows.key(rowIn(cell)) == key)) {
        return rowIn(cell);
      }
    }
  }

  void add(int hash, int row) {
    while (pageOf(hash)[TAKEN] == MOST_TAKEN) {
      split(hash);
    }
    put((long) hash << Integer.SIZE | (row + 1));
  }

  private void put(long cell) {
    long[] page = pageOf(hashIn(cell));
    int at = hashIn(cell);
    while (page[at & MASK] != 0) {
      at++;
    }
    page[at & MASK] = cell;
    page[TAKEN]++;
  }

  private void split(int hash) {
    long[] full = pageOf(hash);
    int bits = (int) ++full[SHARED_BITS];
    if (bits > Integer.SIZE - CELL_BITS) {
      throw RowStore.tooManyKeys();
    }
    if (bits > pageBits) {
      long[][] before = pages;
      pages = new long[2 * before.length][];
      Arrays.setAll(pages, place -> before[place / 2]);
      pageBits++;
    }
    int half = 1 << (pageBits - bits);
    int upper = (placeOf(hash) & -half) | half;
    Arrays.fill(pages, upper, upper + half, newPage(bits));
    System.arraycopy(full, 0, splitting, 0, CELLS);
    Arrays.fill(full, 0, TAKEN + 1, 0);
    for (long cell : splitting) {
      if (cell != 0) {
        put(cell);
      }
    }
  }

  private long[] pageOf(int hash) {
    return pages[placeOf(hash)];
  }

  private int placeOf(int hash) {
    return (int) (Integer.toUnsignedLong(hash) >>> (Integer.SIZE - pageBits));
  }

  private static long[] newPage(int sharedBits) {
    long[] page = new long[CELLS + 2];
    page[SHARED_BITS] = sharedBits;
    return page;
  }

  private static int hashIn(long cell) {
    return (int) (cell >>> Integer.SIZE);
  }

  private static int rowIn(long cell) {
    return (int) cell - 1;
  }
}
