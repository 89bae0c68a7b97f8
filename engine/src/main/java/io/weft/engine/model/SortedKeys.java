package io.weft.engine.model;

import com.google.common.base.Suppliers;
import com.google.common.math.IntMath;
import io.weft.ps.keys.KeyIndex;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Supplier;

/** Finds keys among a saved table's, which are in order. Any thread may use it. */
final class SortedKeys {
  static final int ABSENT = -1;

  /** The directories of a table's parts have at most 2 to this power buckets, which take 16 MB. */
  private static final int MOST_BUCKET_BITS = 21;

  /**
   * Cuts the range of keys into equal buckets, and has the first row of each. Keys are hashes or a
   * run of indices, so most buckets have few.
   */
  private record Directory(long lowest, int shift, long[] starts) {
    /** A key outside the range gets the last bucket, where it is not found. */
    int bucketOf(long key) {
      long bucket = (key - lowest) >>> shift;
      return bucket < 0 ? starts.length - 2 : (int) Math.min(bucket, starts.length - 2);
    }
  }

  private final Tensor.Mapped keys;
  private final long count;
  private final int mostBits;
  private final Supplier<Directory> directory = Suppliers.memoize(this::buildDirectory);

  /** The keys of one of so many parts. */
  SortedKeys(Path file, Tensor tensor, int parts) throws IOException {
    keys = tensor.map(file);
    mostBits = MOST_BUCKET_BITS - IntMath.log2(parts, RoundingMode.CEILING);
    count = tensor.length() / Long.BYTES;
  }

  /**
   * Writes the row of each slot's key, or {@link #ABSENT}. Both arrays have room for every slot.
   */
  void find(KeyIndex wanted, long[] rows, long[] scratch) {
    int slots = wanted.size();
    if (count == 0) {
      Arrays.fill(rows, 0, slots, ABSENT);
      return;
    }
    // Each loop makes one read from main memory for a key, so that those waits overlap.
    Directory buckets = directory.get();
    for (int slot = 0; slot < slots; slot++) {
      rows[slot] = Math.min(buckets.starts()[buckets.bucketOf(wanted.key(slot))], count - 1);
    }
    for (int slot = 0; slot < slots; slot++) {
      scratch[slot] = keys.getLong(rows[slot]);
    }
    for (int slot = 0; slot < slots; slot++) {
      long key = wanted.key(slot);
      if (scratch[slot] != key) {
        rows[slot] = search(key, rows[slot] + 1, buckets.starts()[buckets.bucketOf(key) + 1]);
      }
    }
  }

  private long search(long key, long from, long to) {
    long low = from;
    long high = to;
    while (low < high) {
      long middle = (low + high) >>> 1;
      long found = keys.getLong(middle);
      if (found == key) {
        return middle;
      }
      if (found < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return ABSENT;
  }

  private Directory buildDirectory() {
    long lowest = keys.getLong(0);
    long range = keys.getLong(count - 1) - lowest;
    int bits = Math.min(mostBits, Long.SIZE - Long.numberOfLeadingZeros(count));
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(range) - bits);
    Directory built = new Directory(lowest, shift, new long[(int) (range >>> shift) + 2]);
    for (long row = 0; row < count; row++) {
      built.starts()[built.bucketOf(keys.getLong(row)) + 1]++;
    }
    for (int bucket = 1; bucket < built.starts().length; bucket++) {
      built.starts()[bucket] += built.starts()[bucket - 1];
    }
    return built;
  }
}
