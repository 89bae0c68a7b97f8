package io.weft.data.schema;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * "SIMD within a register": takes eight bytes of text as one little-endian number, so as to examine
 * them all at once with no branch for each.
 */
public final class Swar {
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long HIGH_BITS = EACH_BYTE << 7;
  private static final VarHandle VIEW =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Swar() {}

  public static long at(byte[] bytes, int at) {
    return (long) VIEW.get(bytes, at);
  }

  /**
   * The bytes from {@code from} up to {@code to}, at most eight and perhaps none, with zeros after
   * them.
   */
  static long within(byte[] bytes, int from, int to) {
    int count = Math.max(0, Math.min(Long.BYTES, to - from));
    if (from <= bytes.length - Long.BYTES) {
      // Two shifts, because one of 64 bits would shift nothing.
      return at(bytes, from) & ((1L << (4 * count) << (4 * count)) - 1);
    }
    long word = 0;
    for (int i = 0; i < count; i++) {
      word |= (bytes[from + i] & 0xffL) << (Byte.SIZE * i);
    }
    return word;
  }

  static boolean isAscii(byte[] bytes, int from, int to) {
    long all = within(bytes, from, to);
    for (int at = from + Long.BYTES; at < to; at += Long.BYTES) {
      all |= within(bytes, at, to);
    }
    return (all & HIGH_BITS) == 0;
  }

  /** The index of the first of the eight bytes that equals {@code wanted}, or 8 if none does. */
  public static int find(long word, byte wanted) {
    // The XOR turns a matching byte into zero.
    return findBelow(word ^ (EACH_BYTE * (wanted & 0xff)), 1);
  }

  /**
   * The index of the first of the eight bytes that is ASCII and below {@code limit}, or 8 if none
   * is.
   */
  public static int findBelow(long word, int limit) {
    return firstMarked((word - EACH_BYTE * limit) & ~word);
  }

  /** How many of the first bytes are digits. */
  public static int digits(long word) {
    // The XOR leaves only a digit below 10, so only a digit stays below 128 when 118 is added.
    long rest = word ^ (EACH_BYTE * '0');
    return firstMarked(rest | (rest + EACH_BYTE * (128 - 10)));
  }

  /** The number that the first 1 to 8 digits spell. */
  public static long number(long word, int digits) {
    long ones = (word & (EACH_BYTE * 0x0f)) << (Long.SIZE - Byte.SIZE * digits);
    long pairs = (ones * 10 + (ones >>> 8)) & 0x00ff00ff00ff00ffL;
    long fours = (pairs * 100 + (pairs >>> 16)) & 0x0000ffff0000ffffL;
    return (fours * 10_000 + (fours >>> 32)) & 0xffffffffL;
  }

  private static int firstMarked(long word) {
    return Long.numberOfTrailingZeros(word & HIGH_BITS) / Byte.SIZE;
  }
}
