package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.core.SplitMix64;
import io.weft.ps.keys.Partitions;
import java.util.Arrays;

/** A weight's value before any update: a function of the seed, the table's name and its place. */
final class InitialWeights {

  private final long salt;
  private final float range;

  InitialWeights(long seed, Table table) {
    this.salt = Partitions.mix(Partitions.mix(seed + SplitMix64.GAMMA) + table.name().hashCode());
    this.range = table.initialRange();
  }

  /** Writes {@code count} columns of a key's row, from {@code column} on. */
  void fill(long key, int column, float[] out, int at, int count) {
    if (range == 0) {
      Arrays.fill(out, at, at + count, 0);
      return;
    }
    long row = Partitions.mix(salt + key);
    for (int j = 0; j < count; j++) {
      long bits = Partitions.mix(row + (column + j + 1L) * SplitMix64.GAMMA);
      out[at + j] = range * ((bits >> 40) * 0x1p-23f);
    }
  }
}
