package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.core.settings.Options;
import io.weft.core.training.LearningSettings;
import java.util.Arrays;

/**
 * One sparse table's place in the rows of its {@link SparseGroup}: its weights, then each of the
 * optimizer's states, and then the number of the row's last update if the optimizer needs that.
 */
final class SparseTable {
  /** A row records the number of its last update modulo this, so that a float holds it exactly. */
  private static final int STAMPS = 1 << 24;

  /** The table's place in the trainer's list. */
  final int number;

  /** Where the table starts in a row, and how many floats it has there. */
  final int offset;

  final int stride;
  private final int width;
  private final Optimizer optimizer;
  private final InitialWeights first;
  private final boolean stamped;

  /** One for each thread. */
  private final OptimizerBuffer[] buffers;

  private int now;

  SparseTable(int number, Table table, int offset, LearningSettings learning, int threads) {
    this.number = number;
    this.offset = offset;
    width = table.width();
    optimizer = new Optimizer(learning, table);
    first = new InitialWeights(learning.options().get(Options.SEED), table);
    stamped = optimizer.needsElapsed();
    stride = width * (1 + optimizer.states()) + (stamped ? 1 : 0);
    buffers = new OptimizerBuffer[threads];
    Arrays.setAll(buffers, thread -> new OptimizerBuffer(optimizer, width, width));
  }

  /**
   * Fills in a new row. It is not penalized for the updates before it existed, which would wipe out
   * its initial weights.
   */
  void initialize(RowStore store, int row, long key, long updatesSoFar) {
    int at = store.offset(row) + offset;
    first.fill(key, 0, store.page(row), at, width);
    if (stamped) {
      store.page(row)[at + stride - 1] = (float) (updatesSoFar % STAMPS);
    }
  }

  /** Copies out the weights of the slots [from, to). */
  void read(
      RowStore store, KeyIndex keys, int[] rows, int from, int to, boolean asSaved, float[] out) {
    for (int slot = from; slot < to; slot++) {
      int row = rows[slot];
      if (row != GroupKeys.NO_ROW) {
        RowArrays.copy(store.page(row), store.offset(row) + offset, out, slot * width, width);
      } else if (asSaved) {
        Arrays.fill(out, slot * width, (slot + 1) * width, 0);
      } else {
        first.fill(keys.key(slot), 0, out, slot * width, width);
      }
    }
  }

  /** Called once for each update, before its rows. */
  void begin(Step step) {
    optimizer.begin(step);
    now = (int) (step.number() % STAMPS);
  }

  /** Applies the gradient of the slots [from, to), each of which has a row. */
  void update(int thread, RowStore store, int[] rows, int from, int to, float[] gradient) {
    if (optimizer.onlyAdds()) {
      for (int slot = from; slot < to; slot++) {
        int row = rows[slot];
        RowArrays.add(gradient, slot * width, store.page(row), store.offset(row) + offset, width);
      }
      return;
    }
    OptimizerBuffer buffer = buffers[thread];
    int rowsAtOnce = buffer.capacity() / width;
    for (int start = from; start < to; start += rowsAtOnce) {
      int count = Math.min(rowsAtOnce, to - start);
      load(store, rows, start, count, buffer);
      buffer.apply(gradient, start * width, count * width);
      store(store, rows, start, count, buffer);
    }
  }

  private void load(RowStore store, int[] rows, int start, int count, OptimizerBuffer buffer) {
    for (int i = 0; i < count; i++) {
      float[] page = store.page(rows[start + i]);
      int at = store.offset(rows[start + i]) + offset;
      int elapsed = stamped ? (now - (int) page[at + stride - 1]) & (STAMPS - 1) : 1;
      buffer.load(page, at, width, elapsed, i * width);
    }
  }

  private void store(RowStore store, int[] rows, int start, int count, OptimizerBuffer buffer) {
    for (int i = 0; i < count; i++) {
      float[] page = store.page(rows[start + i]);
      int at = store.offset(rows[start + i]) + offset;
      buffer.store(i * width, page, at, width);
      if (stamped) {
        page[at + stride - 1] = now;
      }
    }
  }
}
