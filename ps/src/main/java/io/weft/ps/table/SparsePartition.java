package io.weft.ps.table;

import java.io.IOException;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One partition's rows, in flat blocks under a {@link KeyIndex}. While a snapshot is being written,
 * a block that it still needs is copied before it is changed.
 */
final class SparsePartition {
  private static final int BLOCK_FLOATS = 2048;

  private final int number;
  private final int stride;
  private final int shift;
  private final KeyIndex keys = KeyIndex.compact();

  /** The rows written since the last snapshot. */
  private BitSet changed = new BitSet();

  private float[][] blocks = new float[0][];
  private @Nullable Snapshot snapshot;

  SparsePartition(int number, int stride) {
    this.number = number;
    this.stride = stride;
    this.shift = 31 - Integer.numberOfLeadingZeros(Math.max(1, BLOCK_FLOATS / stride));
  }

  KeyIndex keys() {
    return keys;
  }

  long bytes(SnapshotScope scope) {
    long rows = scope == SnapshotScope.WHOLE ? keys.size() : changed.cardinality();
    return rows * (Long.BYTES + (long) stride * Float.BYTES);
  }

  /** Adds a key unless it is there, and returns the number of its row. A new row is all zeros. */
  int add(long key) {
    int row = keys.add(key);
    int block = row >>> shift;
    if (block == blocks.length) {
      blocks = Arrays.copyOf(blocks, block + 1 + (block >> 1));
    }
    if (blocks[block] == null) {
      blocks[block] = new float[stride << shift];
    }
    return row;
  }

  float[] block(int row) {
    return blocks[row >>> shift];
  }

  float[] writableBlock(int row) {
    changed.set(row);
    int block = row >>> shift;
    if (snapshot != null) {
      float[][] shared = snapshot.blocks;
      if (shared == null) {
        snapshot = null;
      } else if (block < shared.length && shared[block] == blocks[block]) {
        blocks[block] = blocks[block].clone();
      }
    }
    return blocks[block];
  }

  int offset(int row) {
    return (row & ((1 << shift) - 1)) * stride;
  }

  /**
   * Takes a snapshot of the partition. An earlier one that is still being written becomes invalid,
   * and must be thrown away.
   */
  StoredTable.Frozen freeze(SnapshotScope scope) {
    if (scope == SnapshotScope.WHOLE) {
      changed.set(0, keys.size());
    }
    snapshot = new Snapshot(keys.view(), changed, blocks.clone());
    changed = new BitSet(keys.size());
    return snapshot;
  }

  private final class Snapshot implements StoredTable.Frozen {
    private final LongBuffer frozenKeys;
    private final BitSet rows;

    /**
     * The blocks as they were at the snapshot. Null once it is written or released, which frees the
     * old blocks and ends the copying on write.
     */
    private volatile float @Nullable [][] blocks;

    Snapshot(LongBuffer frozenKeys, BitSet rows, float[][] blocks) {
      this.rows = rows;
      this.frozenKeys = frozenKeys;
      this.blocks = blocks;
    }

    @Override
    public void writeTo(SnapshotWriter out) throws IOException {
      float[][] frozen = Objects.requireNonNull(blocks);
      for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row)) {
        int blockEnd = ((row >>> shift) + 1) << shift;
        int end = row + 1;
        while (end < blockEnd && rows.get(end)) {
          end++;
        }
        out.sparseRows(number, frozenKeys, row, end - row, frozen[row >>> shift], offset(row));
        row = end;
      }
      release();
    }

    @Override
    public void release() {
      blocks = null;
    }
  }
}
