package io.weft.ps.keys;

import java.util.Arrays;
import java.util.List;

/**
 * Gives slots to the keys of one batch after another, with memory of its own that stays in its
 * processor's cache. For one thread.
 *
 * <p>LibSVM's indices are mostly small numbers. Those are marked in a bitmap, and a key's slot is
 * its rank there. That takes half the time of hashing, and leaves the keys in order, in which a
 * server finds them sooner. Other keys get their slots in the order in which they come. Which way
 * is taken depends on the keys alone.
 */
public final class KeyNumberer {
  /** The bitmap takes at most 2 MB. */
  private static final int MOST_BITS = 1 << 24;

  private static final int LISTED_AT_ONCE = 4;

  /** Some keys, which may repeat, and where their slots are to be written. */
  public record Keys(long[] array, int first, int count, int[] slots) {
    public static Keys of(KeyIndex index, int[] slots) {
      return new Keys(index.array(), KeyIndex.FIRST, index.size(), slots);
    }
  }

  private final KeyIndex hashed = new KeyIndex();

  /** All zero between calls. */
  private long[] bitmap = {};

  /** For each word of the bitmap, the keys in the words before it. */
  private int[] ranks = {};

  /** Replaces the index's keys with the distinct ones of all the parts. */
  public void number(List<Keys> parts, KeyIndex target) {
    long span = 0;
    long count = 0;
    for (Keys part : parts) {
      span |= span(part);
      count += part.count();
    }
    // With fewer keys than words, going through the bitmap would take longer than hashing.
    if (span >= 0 && span < MOST_BITS && span / Long.SIZE < count) {
      rank(parts, (int) (span / Long.SIZE) + 1, target);
    } else {
      hashed.clear();
      parts.forEach(part -> hashed.addAll(part.array(), part.first(), part.count(), part.slots()));
      target.set(hashed);
    }
  }

  private void rank(List<Keys> parts, int words, KeyIndex target) {
    if (bitmap.length < words) {
      bitmap = new long[words];
      ranks = new int[words];
    }
    parts.forEach(this::mark);
    int distinct = 0;
    for (int word = 0; word < words; word++) {
      ranks[word] = distinct;
      distinct += Long.bitCount(bitmap[word]);
    }
    parts.forEach(this::writeSlots);
    list(words, target.replace(distinct, LISTED_AT_ONCE));
    Arrays.fill(bitmap, 0, words, 0);
  }

  /**
   * Writes the marked keys in order. A word's first few are written whether or not it has so many,
   * since that cannot be predicted.
   */
  private void list(int words, long[] keys) {
    for (int word = 0; word < words; word++) {
      long bits = bitmap[word];
      long first = (long) word * Long.SIZE;
      int at = KeyIndex.FIRST + ranks[word];
      do {
        keys[at] = first + Long.numberOfTrailingZeros(bits);
        bits &= bits - 1;
        keys[at + 1] = first + Long.numberOfTrailingZeros(bits);
        bits &= bits - 1;
        keys[at + 2] = first + Long.numberOfTrailingZeros(bits);
        bits &= bits - 1;
        keys[at + 3] = first + Long.numberOfTrailingZeros(bits);
        bits &= bits - 1;
        at += LISTED_AT_ONCE;
      } while (bits != 0);
    }
  }

  private static long span(Keys part) {
    long[] keys = part.array();
    long span = 0;
    for (int i = part.first(), end = i + part.count(); i < end; i++) {
      span |= keys[i];
    }
    return span;
  }

  private void mark(Keys part) {
    long[] keys = part.array();
    long[] bits = bitmap;
    for (int i = part.first(), end = i + part.count(); i < end; i++) {
      bits[(int) keys[i] >>> 6] |= 1L << keys[i];
    }
  }

  private void writeSlots(Keys part) {
    long[] keys = part.array();
    long[] bits = bitmap;
    int[] before = ranks;
    int[] slots = part.slots();
    int first = part.first();
    for (int i = 0, count = part.count(); i < count; i++) {
      int key = (int) keys[first + i];
      slots[i] = before[key >>> 6] + Long.bitCount(bits[key >>> 6] & ((1L << key) - 1));
    }
  }
}
