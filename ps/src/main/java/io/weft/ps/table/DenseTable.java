package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.core.settings.Options;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.ps.keys.Partitions;
import java.util.Arrays;

/** One server's range of a dense table: the weights, then each of the optimizer's states. */
final class DenseTable {
  final Optimizer optimizer;
  private final Partitions held;
  private final int width;
  private final int start;
  private final int length;
  private final float[] row;
  private final TaskThreads threads;
  private final OptimizerBuffer[] buffers;

  DenseTable(Table table, Partitions held, LearningSettings learning, TaskThreads threads) {
    this.threads = threads;
    this.optimizer = new Optimizer(learning, table);
    this.held = held;
    this.width = table.width();
    this.start = held.denseStart(width);
    this.length = held.denseLength(width);
    this.row = new float[length * stride()];
    this.buffers = new OptimizerBuffer[threads.count()];
    Arrays.setAll(buffers, thread -> new OptimizerBuffer(0));
    new InitialWeights(learning.options().get(Options.SEED), table).fill(0, start, row, 0, length);
  }

  /** The table's own array, which starts with its weights. */
  float[] weights() {
    return row;
  }

  void update(float[] gradient, Step step) {
    optimizer.begin(step);
    threads.divide(
        length,
        share -> {
          int end = share.end(length);
          if (optimizer.onlyAdds()) {
            RowArrays.add(gradient, row, share.start(length), end);
            return;
          }
          OptimizerBuffer buffer = buffers[share.index()];
          for (int from = share.start(length); from < end; from += buffer.capacity()) {
            int count = Math.min(buffer.capacity(), end - from);
            for (int part = 0; part < stride(); part++) {
              System.arraycopy(row, part * length + from, buffer.part(part), 0, count);
            }
            optimizer.apply(buffer, gradient, from, count);
            for (int part = 0; part < stride(); part++) {
              System.arraycopy(buffer.part(part), 0, row, part * length + from, count);
            }
          }
        });
  }

  /** Takes this server's range of the table's first weights. Any further ones stay as they are. */
  void set(float[] weights) {
    if (weights.length > start) {
      System.arraycopy(weights, start, row, 0, Math.min(length, weights.length - start));
    }
  }

  /** The floats that a snapshot has for each weight. */
  int stride() {
    return 1 + optimizer.states();
  }

  /** Takes one chunk, for a partition that this server holds. */
  void load(SnapshotReader.Chunk chunk) {
    int at = chunk.denseOffset(width) - start;
    for (int part = 0; part < chunk.stride(); part++) {
      chunk.floats().get(part * chunk.count(), row, part * length + at, chunk.count());
    }
  }

  /**
   * Takes what it holds of one chunk of the state that an earlier job saved, when the table may
   * have been narrower.
   */
  void inherit(SnapshotReader.Chunk chunk, int savedWidth, double batchRatio) {
    int first = chunk.denseOffset(savedWidth) - start;
    for (int at = Math.max(0, first); at < Math.min(length, first + chunk.count()); at++) {
      for (int state = 0; state < chunk.stride(); state++) {
        row[(1 + state) * length + at] = chunk.floats().get(state * chunk.count() + at - first);
      }
      optimizer.inherit(row, at, length, batchRatio);
    }
  }

  long bytes() {
    return (long) row.length * Float.BYTES;
  }

  /** The table as it is now. */
  SnapshotWriter.Chunks freeze() {
    // The next update rewrites every number, so copying on write would save nothing.
    return chunksOf(row.clone(), 0);
  }

  /** The optimizer's state, of a table that no longer changes. */
  SnapshotWriter.Chunks state() {
    return chunksOf(row, 1);
  }

  private SnapshotWriter.Chunks chunksOf(float[] numbers, int firstPart) {
    return out -> {
      for (int partition = held.first(); partition < held.end(); partition++) {
        int from = Partitions.denseOffset(partition, width);
        int count = Partitions.denseOffset(partition + 1, width) - from;
        if (count > 0) {
          out.denseChunk(
              partition,
              count,
              numbers,
              firstPart * length + from - start,
              length,
              stride() - firstPart);
        }
      }
    };
  }
}
