package io.weft.ps.keys;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * The keys that have no row yet, each with the number of rows that had it and the jobs since it was
 * last seen. A key takes one <em>cell</em> of 8 bytes: 44 bits of its hash, then 10 for its count
 * and 10 for its age. With the partition that is 54 bits of the hash, so among a billion keys a few
 * dozen share a count. Which ones do does not depend on the number of servers.
 *
 * <p>For one thread. Another may read what {@link #freeze} gave.
 */
public final class PendingKeys {
  private static final int FIELD_BITS = 10;
  private static final int MOST = (1 << FIELD_BITS) - 1;
  private static final int HASH_SHIFT = 2 * FIELD_BITS;
  private static final long[] NO_CELLS = {};

  /** For each partition, an open-addressing table in which 0 is empty. */
  private final long[][] tables = new long[Partitions.COUNT][];

  private final int[] sizes = new int[Partitions.COUNT];

  /** The partitions that have changed since the last freeze. Any other may be shared with it. */
  private final BitSet changed = new BitSet();

  public PendingKeys() {
    Arrays.fill(tables, NO_CELLS);
  }

  public static int countIn(long cell) {
    return (int) (cell >>> FIELD_BITS) & MOST;
  }

  public static int ageIn(long cell) {
    return (int) cell & MOST;
  }

  /** The cell as the next job has it. */
  public static long older(long cell) {
    return ageIn(cell) < MOST ? cell + 1 : cell;
  }

  /** Counts so many more rows, at least one, and marks the key as seen by this job. */
  public void add(long key, int rows) {
    put(Partitions.of(key), hashOf(key) | ((long) Math.min(MOST, count(key) + rows) << FIELD_BITS));
  }

  public int count(long key) {
    long[] table = tables[Partitions.of(key)];
    return table.length == 0 ? 0 : countIn(table[placeOf(hashOf(key), table)]);
  }

  /** Enters a cell, in place of any with the same hash. */
  public void put(int partition, long cell) {
    if (sizes[partition] >= tables[partition].length / 8 * 7) {
      grow(partition, sizes[partition] + 1);
    } else if (!changed.get(partition)) {
      tables[partition] = tables[partition].clone();
    }
    changed.set(partition);
    long[] table = tables[partition];
    int place = placeOf(cell, table);
    sizes[partition] += table[place] == 0 ? 1 : 0;
    table[place] = cell;
  }

  /** The cells of a partition as they are now, with zeros among them. They are only to be read. */
  public long[] cells(int partition) {
    return tables[partition];
  }

  /** About how large {@link #freeze} would be. */
  public long bytes(boolean onlyChanged) {
    return Long.BYTES
        * IntStream.range(0, Partitions.COUNT)
            .filter(partition -> !onlyChanged || changed.get(partition))
            .mapToLong(partition -> sizes[partition])
            .sum();
  }

  /** Each partition's cells, which will not change: all, or those changed since the last call. */
  public long[][] freeze(boolean onlyChanged) {
    long[][] frozen = new long[Partitions.COUNT][];
    Arrays.setAll(
        frozen, partition -> !onlyChanged || changed.get(partition) ? tables[partition] : NO_CELLS);
    changed.clear();
    return frozen;
  }

  private void grow(int partition, int size) {
    long[] larger = new long[size + size / 2 + 8];
    for (long cell : tables[partition]) {
      if (cell != 0) {
        larger[placeOf(cell, larger)] = cell;
      }
    }
    tables[partition] = larger;
  }

  private static long hashOf(long key) {
    return Partitions.mix(key) << HASH_SHIFT;
  }

  /**
   * The place depends on the table's length in no simple way. Otherwise cells that come in a larger
   * table's order would all collide.
   */
  private static int placeOf(long cell, long[] table) {
    long hash = cell >>> HASH_SHIFT;
    int place =
        (int)
            (((Partitions.mix(hash + table.length) >>> Integer.SIZE) * table.length)
                >>> Integer.SIZE);
    while (table[place] != 0 && table[place] >>> HASH_SHIFT != hash) {
      place = place + 1 == table.length ? 0 : place + 1;
    }
    return place;
  }
}
