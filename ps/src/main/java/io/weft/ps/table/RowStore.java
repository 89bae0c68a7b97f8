package io.weft.ps.table;

import com.google.common.math.IntMath;
import io.weft.core.FatalException;
import java.math.RoundingMode;
import java.util.Arrays;

/**
 * Rows of floats, each beside its key, numbered in the order in which they were added. A row never
 * moves. The rows lie in flat pages on the heap, where the JVM asks the kernel for huge pages; the
 * collector has no reference to follow in them.
 *
 * <p>Any number of threads may read and write different rows while none adds.
 */
final class RowStore {
  /** A key's bits take the place of two floats, so that it shares a cache line with its weights. */
  private static final int KEY_FLOATS = 2;

  /** At most 128 KiB, because G1 rounds a larger array up to whole regions. */
  private static final int PAGE_FLOATS = 1 << 15;

  private final int length;
  private final int shift;
  private final int mask;
  private float[][] pages = new float[1][];
  private int size;

  /** Each row has {@code floats} numbers, apart from its key. */
  RowStore(int floats) {
    length = KEY_FLOATS + floats;
    shift = IntMath.log2(Math.max(1, PAGE_FLOATS / length), RoundingMode.FLOOR);
    mask = (1 << shift) - 1;
  }

  static FatalException tooManyKeys() {
    return new FatalException("One server has over 2 billion keys. Raise --servers.");
  }

  int size() {
    return size;
  }

  /** Adds a row of zeros, and returns its number. */
  int add(long key) {
    if (size == Integer.MAX_VALUE - 1) {
      throw tooManyKeys();
    }
    int row = size++;
    if ((row & mask) == 0) {
      if (row >>> shift == pages.length) {
        pages = Arrays.copyOf(pages, 2 * pages.length);
      }
      pages[row >>> shift] = new float[length << shift];
    }
    page(row)[offset(row) - 2] = Float.intBitsToFloat((int) key);
    page(row)[offset(row) - 1] = Float.intBitsToFloat((int) (key >>> Integer.SIZE));
    return row;
  }

  /** Adds a copy of a row of a store with the same length of row. */
  void addCopy(RowStore source, int row) {
    int copy = add(source.key(row));
    System.arraycopy(
        source.page(row), source.offset(row), page(copy), offset(copy), length - KEY_FLOATS);
  }

  long key(int row) {
    float[] page = page(row);
    int at = offset(row);
    return Integer.toUnsignedLong(Float.floatToRawIntBits(page[at - 2]))
        | (long) Float.floatToRawIntBits(page[at - 1]) << Integer.SIZE;
  }

  /** The array that holds a row. */
  float[] page(int row) {
    return pages[row >>> shift];
  }

  /** Where the row's numbers start in its page. */
  int offset(int row) {
    return (row & mask) * length + KEY_FLOATS;
  }

  /**
   * A store with the rows so far, which shares their memory. Adding to this one leaves it alone.
   */
  RowStore view() {
    RowStore view = new RowStore(length - KEY_FLOATS);
    view.pages = pages.clone();
    view.size = size;
    return view;
  }

  /** An empty store for rows like these. */
  RowStore emptyCopy() {
    return new RowStore(length - KEY_FLOATS);
  }
}
