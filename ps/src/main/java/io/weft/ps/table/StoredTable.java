package io.weft.ps.table;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One server's part of a table, with the optimizer's state. Owned by the server's thread. */
sealed interface StoredTable permits SparseTable, DenseTable {
  /** Copies out the weights of some keys. A key that was never updated is not inserted. */
  void read(KeyIndex keys, float[] out);

  /**
   * Applies a gradient. If {@code before} is given, it receives the weights as they were before.
   */
  void update(KeyIndex keys, float[] gradient, Step step, float @Nullable [] before);

  /** Sets the weights of one key or, whatever the key, of a whole dense table. */
  void set(long key, float[] weights);

  /** The floats that {@link #load} takes for each key, or for each number of a dense table. */
  int stride();

  /** Takes one chunk of a snapshot, for a partition that this server holds. */
  void load(SnapshotReader.Chunk chunk);

  /** About how large a snapshot would be. */
  long bytes(SnapshotScope scope);

  /** The table as it is now. Later updates do not show in the result, and count as changes. */
  List<Frozen> freeze(SnapshotScope scope);

  /** A part of a table at one instant. Another thread may write it, once. */
  interface Frozen {
    void writeTo(SnapshotWriter out) throws IOException;

    /** Ends the copying on write, whether or not the table was written. */
    default void release() {}
  }
}
