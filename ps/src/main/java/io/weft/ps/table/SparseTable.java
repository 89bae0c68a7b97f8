package io.weft.ps.table;

import io.weft.api.Table;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** A row for each key that has been updated, in one {@link SparsePartition} for each partition. */
final class SparseTable implements StoredTable {
  /** A row records its last update modulo this, which a float holds exactly. */
  private static final int STAMPS = 1 << 24;

  private final Optimizer optimizer;
  private final FirstWeights first;
  private final int firstPartition;
  private final SparsePartition[] partitions;
  private final int width;
  private final int stride;
  private final boolean stamped;

  SparseTable(Table table, Partitions held, Learning learning) {
    optimizer = Optimizer.of(learning, table);
    first = new FirstWeights(learning.seed(), table);
    width = table.width();
    stamped = optimizer.needsElapsed();
    stride = width * (1 + optimizer.states()) + (stamped ? 1 : 0);
    firstPartition = held.first();
    partitions = new SparsePartition[held.end() - held.first()];
    Arrays.setAll(partitions, p -> new SparsePartition(firstPartition + p, stride));
  }

  @Override
  public void read(KeyIndex keys, float[] out) {
    for (int i = 0; i < keys.size(); i++) {
      long key = keys.key(i);
      SparsePartition partition = partitionOf(key);
      int row = partition.find(key);
      if (row < 0) {
        first.fill(key, 0, out, i * width, width);
      } else if (width == 1) {
        out[i] = partition.block(row)[partition.offset(row)];
      } else {
        System.arraycopy(partition.block(row), partition.offset(row), out, i * width, width);
      }
    }
  }

  @Override
  public void update(KeyIndex keys, float[] gradient, Step step) {
    optimizer.begin(step);
    int now = (int) (step.number() % STAMPS);
    for (int i = 0; i < keys.size(); i++) {
      long key = keys.key(i);
      SparsePartition partition = partitionOf(key);
      int known = partition.size();
      int row = partition.add(key);
      float[] block = partition.writableBlock(row);
      int at = partition.offset(row);
      if (row == known) {
        first.fill(key, 0, block, at, width);
      }
      int elapsed = 1;
      if (stamped) {
        // A new row owes nothing for the time before it existed, or it would lose its first value.
        elapsed = row == known ? 1 : (now - (int) block[at + stride - 1]) & (STAMPS - 1);
        block[at + stride - 1] = now;
      }
      optimizer.apply(block, at, width, gradient, i * width, elapsed);
    }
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
  public Frozen freeze() {
    List<Frozen> frozen =
        Arrays.stream(partitions).filter(p -> p.size() > 0).map(SparsePartition::freeze).toList();
    return new Frozen() {
      @Override
      public void writeTo(SnapshotWriter out) throws IOException {
        for (Frozen partition : frozen) {
          partition.writeTo(out);
        }
      }

      @Override
      public void release() {
        frozen.forEach(Frozen::release);
      }
    };
  }

  void clearUnknown(KeyIndex keys, float[] out) {
    for (int i = 0; i < keys.size(); i++) {
      if (partitionOf(keys.key(i)).find(keys.key(i)) < 0) {
        Arrays.fill(out, i * width, (i + 1) * width, 0);
      }
    }
  }

  private SparsePartition partitionOf(long key) {
    return partitions[Partitions.of(key) - firstPartition];
  }
}
