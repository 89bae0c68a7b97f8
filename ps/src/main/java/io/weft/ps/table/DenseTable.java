package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.core.settings.Options;
import io.weft.core.training.LearningSettings;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One server's range of a dense table: the weights, then each of the optimizer's states. */
final class DenseTable implements StoredTable {
  private final Optimizer optimizer;
  private final Partitions held;
  private final int width;
  private final int start;
  private final int length;
  private final float[] row;
  private final ServerThreads threads;
  private final OptimizerBuffer[] buffers;

  DenseTable(Table table, Partitions held, LearningSettings learning, ServerThreads threads) {
    this.threads = threads;
    this.optimizer = new Optimizer(learning, table);
    this.held = held;
    this.width = table.width();
    this.start = held.denseStart(width);
    this.length = held.denseLength(width);
    this.row = new float[length * (1 + optimizer.states())];
    this.buffers = new OptimizerBuffer[threads.count()];
    Arrays.setAll(buffers, thread -> new OptimizerBuffer(optimizer, length));
    new InitialWeights(learning.options().get(Options.SEED), table).fill(0, start, row, 0, length);
  }

  @Override
  public void read(KeyIndex keys, float[] out) {
    System.arraycopy(row, 0, out, 0, length);
  }

  @Override
  public void update(KeyIndex keys, float[] gradient, Step step, float @Nullable [] before) {
    if (before != null) {
      read(keys, before);
    }
    optimizer.begin(step);
    threads.divide(
        length,
        share -> {
          int from = share.start(length);
          OptimizerBuffer buffer = buffers[share.index()];
          buffer.update(row, from, share.end(length) - from, gradient, from, 1);
          buffer.flush();
        });
  }

  @Override
  public void set(long key, float[] weights) {
    System.arraycopy(weights, start, row, 0, length);
  }

  @Override
  public int stride() {
    return 1 + optimizer.states();
  }

  @Override
  public void load(SnapshotReader.Chunk chunk) {
    int at = chunk.denseOffset(width) - start;
    for (int state = 0; state < stride(); state++) {
      chunk.floats().get(state * chunk.count(), row, state * length + at, chunk.count());
    }
  }

  @Override
  public long bytes(SnapshotScope scope) {
    return (long) row.length * Float.BYTES;
  }

  @Override
  public List<Frozen> freeze(SnapshotScope scope) {
    // The next update rewrites every number, so copying on write would save nothing.
    float[] copy = row.clone();
    int states = stride();
    Frozen whole =
        out -> {
          for (int partition = held.first(); partition < held.end(); partition++) {
            int from = Partitions.denseOffset(partition, width);
            int count = Partitions.denseOffset(partition + 1, width) - from;
            if (count > 0) {
              out.denseChunk(partition, count, copy, from - start, length, states);
            }
          }
        };
    return List.of(whole);
  }
}
