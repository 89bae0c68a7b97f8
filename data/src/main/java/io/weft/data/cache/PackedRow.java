package io.weft.data.cache;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The layout of a row in a block of the cache, which {@link BlockWriter} writes and {@link
 * BlockReader} reads. The bytes never outlive the process.
 *
 * <p>A row starts with a byte of flags and its number of entries. Then come its label, its weight
 * unless that is 1, its group unless that is 0, any further labels, and its entries.
 *
 * <p>A LibSVM row has a byte that gives a length, then each key's distance from the one before in
 * that many bytes, and then the values, unless all are 1. A table's row has a byte for each entry,
 * its <em>tag</em>, and then the entries. The tag holds the form of the entry's number, the length
 * of its key, and the distance from the previous column. So in both no read depends on the one
 * before it.
 *
 * <p>Keys are read and written eight bytes at a time, whatever their length. That is safe, because
 * the offsets of all rows and some padding follow the last row.
 */
final class PackedRow {
  static final int HAS_WEIGHT = 1;
  static final int HAS_VALUES = 2;
  static final int HAS_COLUMNS = 4;
  static final int HAS_GROUP = 8;
  static final int HAS_DOUBLE_LABEL = 16;

  /** The number of entries takes an int, and not a byte. */
  static final int IS_LONG = 32;

  // The forms of a table's number, in a tag's two lowest bits. The last two follow the key.
  static final int SAME_AS_KEY = 0;
  static final int ONE = 1;
  static final int FLOAT = 2;
  static final int DOUBLE = 3;

  /** Where a tag has the length of the key less one, in three bits. */
  static final int LENGTH_SHIFT = 2;

  static final int STEP_SHIFT = 5;

  /** In place of a distance between columns, says that it precedes the key as an int. */
  static final int LONG_STEP = 7;

  static final int PADDING_BYTES = Long.BYTES;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private PackedRow() {}

  static int getInt(byte[] bytes, int at) {
    return (int) INTS.get(bytes, at);
  }

  static long getLong(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }

  static float getFloat(byte[] bytes, int at) {
    return Float.intBitsToFloat(getInt(bytes, at));
  }

  /** Like the other writes, it returns where the next thing goes. */
  static int putInt(byte[] bytes, int at, int value) {
    INTS.set(bytes, at, value);
    return at + Integer.BYTES;
  }

  static int putLong(byte[] bytes, int at, long value) {
    LONGS.set(bytes, at, value);
    return at + Long.BYTES;
  }

  static int putFloat(byte[] bytes, int at, float value) {
    return putInt(bytes, at, Float.floatToRawIntBits(value));
  }

  /** How many bytes an unsigned number needs, from 1 to 8. */
  static int lengthOf(long number) {
    return (Long.SIZE + 7 - Long.numberOfLeadingZeros(number | 1)) >> 3;
  }

  /** Keeps so many low bytes of a number. */
  static long maskOf(int length) {
    return -1L >>> (Long.SIZE - Byte.SIZE * length);
  }
}
