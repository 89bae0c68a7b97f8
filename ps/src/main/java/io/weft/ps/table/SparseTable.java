package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.core.settings.Options;
import io.weft.core.training.LearningSettings;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row for each key that has been updated, in one {@link SparsePartition} for each partition. */
final class SparseTable implements StoredTable {
  /** A row records the number of its last update modulo this, so that a float holds it exactly. */
  private static final int STAMPS = 1 << 24;

  /** Finding a key takes about as long as moving this many numbers. */
  private static final int KEY_COST = 16;

  private final ServerThreads threads;
  private final Optimizer optimizer;
  private final InitialWeights first;
  private final int firstPartition;
  private final SparsePartition[] partitions;
  private final int width;
  private final int stride;
  private final boolean stamped;
  private final PartitionedKeys partitioned;

  /** One for each thread, as are the {@link #buffers}. */
  private final RowLookup[] lookups;

  private final OptimizerBuffer[] buffers;

  SparseTable(Table table, Partitions held, LearningSettings learning, ServerThreads threads) {
    this.threads = threads;
    optimizer = new Optimizer(learning, table);
    first = new InitialWeights(learning.options().get(Options.SEED), table);
    width = table.width();
    stamped = optimizer.needsElapsed();
    stride = width * (1 + optimizer.states()) + (stamped ? 1 : 0);
    firstPartition = held.first();
    partitions = new SparsePartition[held.end() - held.first()];
    Arrays.setAll(partitions, p -> new SparsePartition(firstPartition + p, stride));
    partitioned = new PartitionedKeys(held);
    lookups = new RowLookup[threads.count()];
    Arrays.setAll(lookups, thread -> new RowLookup(partitions, partitioned, stride));
    buffers = new OptimizerBuffer[threads.count()];
    Arrays.setAll(buffers, thread -> new OptimizerBuffer(optimizer, width));
  }

  @Override
  public void read(KeyIndex keys, float[] out) {
    visit(keys, (thread, from, to) -> readRows(lookups[thread], from, to, keys, out));
  }

  /**
   * Each thread updates its own partitions, so the result does not depend on the number of threads.
   */
  @Override
  public void update(KeyIndex keys, float[] gradient, Step step, float @Nullable [] before) {
    optimizer.begin(step);
    int now = (int) (step.number() % STAMPS);
    visit(keys, (thread, from, to) -> updateRows(thread, from, to, keys, gradient, now, before));
  }

  @Override
  public void set(long key, float[] weights) {
    int index = Partitions.of(key) - firstPartition;
    if (index >= 0 && index < partitions.length) {
      int row = partitions[index].add(key);
      System.arraycopy(
          weights, 0, partitions[index].writableBlock(row), partitions[index].offset(row), width);
    }
  }

  @Override
  public int stride() {
    return stride;
  }

  @Override
  public void load(SnapshotReader.Chunk chunk) {
    SparsePartition partition = partitions[chunk.partition() - firstPartition];
    for (int i = 0; i < chunk.count(); i++) {
      int row = partition.add(chunk.keys().get(i));
      chunk.floats().get(i * stride, partition.writableBlock(row), partition.offset(row), stride);
    }
  }

  @Override
  public long bytes(SnapshotScope scope) {
    return Arrays.stream(partitions).mapToLong(partition -> partition.bytes(scope)).sum();
  }

  @Override
  public List<Frozen> freeze(SnapshotScope scope) {
    return Arrays.stream(partitions)
        .filter(partition -> partition.keys().size() > 0)
        .map(partition -> partition.freeze(scope))
        .toList();
  }

  void clearUnknown(KeyIndex keys, float[] out) {
    for (int i = 0; i < keys.size(); i++) {
      long key = keys.key(i);
      if (partitions[Partitions.of(key) - firstPartition].keys().find(key) < 0) {
        Arrays.fill(out, i * width, (i + 1) * width, 0);
      }
    }
  }

  private interface Visitor {
    void onFetched(int thread, int from, int to);
  }

  private void visit(KeyIndex keys, Visitor visitor) {
    partitioned.sort(keys);
    threads.divide(
        (long) keys.size() * (KEY_COST + width),
        share -> {
          int end = partitioned.start(share.end(partitions.length));
          for (int from = partitioned.start(share.start(partitions.length));
              from < end;
              from += RowLookup.SIZE) {
            int to = Math.min(from + RowLookup.SIZE, end);
            lookups[share.index()].fetch(from, to);
            visitor.onFetched(share.index(), from, to);
          }
        });
  }

  private void readRows(RowLookup lookup, int from, int to, KeyIndex keys, float[] out) {
    for (int i = from; i < to; i++) {
      int slot = partitioned.slot(i);
      int row = lookup.row(i, keys.key(slot));
      if (row < 0) {
        first.fill(keys.key(slot), 0, out, slot * width, width);
      } else {
        SparsePartition partition = lookup.partition(i);
        OptimizerBuffer.copy(partition.block(row), partition.offset(row), out, slot * width, width);
      }
    }
  }

  private void updateRows(
      int thread,
      int from,
      int to,
      KeyIndex keys,
      float[] gradient,
      int now,
      float @Nullable [] before) {
    RowLookup lookup = lookups[thread];
    OptimizerBuffer buffer = buffers[thread];
    for (int i = from; i < to; i++) {
      int slot = partitioned.slot(i);
      long key = keys.key(slot);
      SparsePartition partition = lookup.partition(i);
      int found = lookup.row(i, key);
      int row = found < 0 ? partition.add(key) : found;
      float[] block = partition.writableBlock(row);
      int at = partition.offset(row);
      if (found < 0) {
        first.fill(key, 0, block, at, width);
      }
      if (before != null) {
        OptimizerBuffer.copy(block, at, before, slot * width, width);
      }
      int elapsed = 1;
      if (stamped) {
        // A new row is not penalized for the updates before it existed, which would wipe out its
        // initial weights.
        elapsed = found < 0 ? 1 : (now - (int) block[at + stride - 1]) & (STAMPS - 1);
        block[at + stride - 1] = now;
      }
      buffer.update(block, at, width, gradient, slot * width, elapsed);
    }
    buffer.flush();
  }
}
