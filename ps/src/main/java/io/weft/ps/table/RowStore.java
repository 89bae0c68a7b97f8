package io.weft.ps.table;

import com.google.common.math.IntMath;
import com.google.common.primitives.Longs;
import io.weft.core.FatalException;
import java.math.RoundingMode;

/**
 * Rows of floats, each right after its key, numbered in the order in which they were added. They
 * lie in pages of {@link NativeMemory}, and never move. The commonest keys come first, so they
 * share cache lines.
 *
 * <p>Any number of threads may read and write different rows while none adds.
 */
final class RowStore {
  private static final int PAGE_BYTES = 128 << 10;

  private final NativeMemory memory;
  private final int floats;
  private final int rowBytes;
  private final int shift;
  private final int mask;

  /** For each page, the address of its first row's numbers. */
  private long[] pages = new long[1];

  private int size;

  /** Each row has {@code floats} numbers, apart from its key. */
  RowStore(int floats) {
    this(floats, new NativeMemory());
  }

  private RowStore(int floats, NativeMemory memory) {
    this.floats = floats;
    this.memory = memory;
    rowBytes = Long.BYTES + floats * Float.BYTES;
    shift = IntMath.log2(Math.max(1, PAGE_BYTES / rowBytes), RoundingMode.FLOOR);
    mask = (1 << shift) - 1;
  }

  static FatalException tooManyKeys() {
    return new FatalException("One server has over 2 billion keys. Raise --servers.");
  }

  /** The key of the row at an address. */
  static long keyAt(long address) {
    return NativeMemory.getLong(address - Long.BYTES);
  }

  int size() {
    return size;
  }

  /** Adds a row of zeros, and returns its number. */
  int add(long key) {
    if (size == Integer.MAX_VALUE - 1) {
      throw tooManyKeys();
    }
    if ((size & mask) == 0) {
      pages = Longs.ensureCapacity(pages, (size >>> shift) + 1, pages.length);
      pages[size >>> shift] = memory.allocate(rowBytes << shift) + Long.BYTES;
    }
    NativeMemory.putLong(address(size) - Long.BYTES, key);
    return size++;
  }

  /** Adds a copy of a row of a store with the same length of row. */
  void addCopy(RowStore source, int row) {
    long from = source.address(row);
    NativeMemory.copy(from, address(add(keyAt(from))), floats);
  }

  /** Where a row's numbers start. The row must have been added. */
  long address(int row) {
    return pages[row >>> shift] + (long) (row & mask) * rowBytes;
  }

  /**
   * Writes the addresses of {@code count} rows, with {@code otherwise} for {@link
   * GroupKeys#NO_ROW}. Returns whether there was such a one.
   */
  boolean addresses(int[] rows, int from, int count, long otherwise, long[] into) {
    long[] starts = pages;
    int signs = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[from + i];
      signs |= row;
      into[i] = row < 0 ? otherwise : starts[row >>> shift] + (long) (row & mask) * rowBytes;
    }
    return signs < 0;
  }

  /**
   * A store with the rows so far, which shares their memory. Adding to this one leaves it alone.
   */
  RowStore view() {
    RowStore view = new RowStore(floats, memory);
    view.pages = pages.clone();
    view.size = size;
    return view;
  }

  /** An empty store for rows like these. */
  RowStore emptyCopy() {
    return new RowStore(floats);
  }

  /** Frees the memory of a store that has no {@link #view}. It cannot be used afterwards. */
  void free() {
    pages = new long[0];
    memory.free();
  }
}
