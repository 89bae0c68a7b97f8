package io.weft.ps.table;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SparseGroup}'s rows at one instant, which another thread writes while training goes on.
 * Taking it copies nothing. Before the server changes a row that has yet to be written, it has the
 * snapshot {@linkplain #preserve preserve} a copy. The writer takes every other row from the live
 * store.
 *
 * <p>The two threads meet on this object's lock, which the writer holds only while it copies rows
 * into its own memory.
 */
final class RowSnapshot {
  /** What is needed until the snapshot has been written or released. */
  private static final class Pending {
    final RowStore live;

    /** The rows that some table has yet to write. */
    final BitSet wanted;

    final RowStore copies;
    final BitSet copied = new BitSet();

    /** For each of {@link #copies}, its number in the live store. */
    int[] originals = new int[0];

    Pending(RowStore live, BitSet wanted) {
      this.live = live;
      this.wanted = wanted;
      copies = live.emptyCopy();
    }
  }

  private @Nullable Pending pending;
  private int tablesLeft;

  RowSnapshot(RowStore live, BitSet rows, int tables) {
    pending = new Pending(live, rows);
    tablesLeft = tables;
  }

  /** Copies those of the rows that it still needs. Returns false once it will never need any. */
  synchronized boolean preserve(int[] rows, int count) {
    Pending state = pending;
    for (int i = 0; state != null && i < count; i++) {
      int row = rows[i];
      if (row != GroupKeys.NO_ROW && state.wanted.get(row) && !state.copied.get(row)) {
        int copy = state.copies.size();
        state.originals = Ints.ensureCapacity(state.originals, copy + 1, copy + 1024);
        state.originals[copy] = row;
        state.copied.set(row);
        state.copies.addCopy(state.live, row);
      }
    }
    return state != null;
  }

  /** Writes one of the group's tables. It is called once for each. */
  void write(SparseTable table, SnapshotWriter out) throws IOException {
    TableCursor cursor = new TableCursor(table);
    while (cursor.fill(out.sparseRows())) {
      out.flushSparseRows();
    }
    if (--tablesLeft == 0) {
      release();
    }
  }

  /** Frees the copies and ends the copying, whether or not the rows were written. */
  synchronized void release() {
    if (pending != null) {
      pending.copies.free();
      pending = null;
    }
  }

  private synchronized Pending stillPending() throws IOException {
    if (pending == null) {
      throw new InterruptedIOException("the snapshot has been given up");
    }
    return pending;
  }

  /** Goes through the rows for one table, and takes each from wherever it is by then. */
  private final class TableCursor {
    private final SparseTable table;
    private final Pending state;
    private final BitSet unwritten;
    private int nextRow;
    private int nextCopy;

    TableCursor(SparseTable table) throws IOException {
      this.table = table;
      synchronized (RowSnapshot.this) {
        state = stillPending();
        // A row that the last table has written need not be preserved.
        unwritten = tablesLeft == 1 ? state.wanted : (BitSet) state.wanted.clone();
      }
    }

    /** Returns whether it added any row. */
    boolean fill(SnapshotWriter.SparseRows into) throws IOException {
      synchronized (RowSnapshot.this) {
        stillPending();
        for (; nextCopy < state.copies.size() && !into.isFull(); nextCopy++) {
          if (unwritten.get(state.originals[nextCopy])) {
            unwritten.clear(state.originals[nextCopy]);
            add(state.copies, nextCopy, into);
          }
        }
        // There is room here only if every copy has been written, so these rows are unchanged.
        int first = nextRow;
        for (int row = unwritten.nextSetBit(nextRow);
            row >= 0 && !into.isFull();
            row = unwritten.nextSetBit(nextRow)) {
          add(state.live, row, into);
          nextRow = row + 1;
        }
        unwritten.clear(first, nextRow);
        return !into.isEmpty();
      }
    }

    private void add(RowStore store, int row, SnapshotWriter.SparseRows into) {
      into.add(RowStore.keyAt(store.address(row)), store.address(row) + table.offset);
    }
  }
}
