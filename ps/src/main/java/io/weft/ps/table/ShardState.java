package io.weft.ps.table;

import static java.util.Objects.requireNonNull;

import io.weft.api.Table;
import io.weft.core.task.ProgressCallback;
import io.weft.ps.keys.Partitions;
import io.weft.ps.keys.PendingKeys;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * What a later job needs of a shard beside its weights: the optimizer's state, the keys' ages, and
 * the counts of the keys that have no row yet. It is saved with the model, in the layout of a
 * checkpoint's file, and can be read on any number of servers.
 */
public final class ShardState {
  /** Writes one table. */
  private record Section(SnapshotReader.Header header, SnapshotWriter.Chunks chunks) {}

  private final Shard shard;
  private long pendingKeys;

  public ShardState(Shard shard) {
    this.shard = shard;
  }

  /** Writes the state of a shard that no longer changes, without the keys that have expired. */
  public void writeTo(OutputStream out, ProgressCallback onProgress) throws IOException {
    List<Section> sections = new ArrayList<>();
    for (int t = 0; t < shard.stored.size(); t++) {
      if (headerOf(t).stride() > 0) {
        DenseTable dense = shard.dense.get(t);
        sections.add(
            new Section(headerOf(t), dense == null ? rowsOf(t, onProgress) : dense.state()));
      }
    }
    for (int group = 0; group < shard.groups.size(); group++) {
      PendingKeys pending = shard.groups.get(group).pending;
      sections.add(
          new Section(
              SnapshotReader.Header.ofPending(group),
              into -> {
                for (int partition = 0; partition < Partitions.COUNT; partition++) {
                  pendingKeys +=
                      into.cellChunks(partition, pending.cells(partition), this::isPending);
                }
              }));
    }
    SnapshotWriter writer = new SnapshotWriter(out, sections.size(), onProgress);
    for (Section section : sections) {
      writer.table(section.header(), shard.bytes(SnapshotScope.WHOLE), section.chunks());
    }
  }

  /** How many keys without a row have been written. */
  public long pendingKeys() {
    return pendingKeys;
  }

  /**
   * Reads one file into a shard that has its weights. The state of another optimizer is passed
   * over.
   *
   * @param batchRatio the earlier job's rows in an update over this job's
   */
  public void readFrom(InputStream in, double batchRatio, ProgressCallback onProgress)
      throws IOException {
    SnapshotReader.read(
        in,
        onProgress,
        (place, saved) -> {
          Consumer<SnapshotReader.Chunk> sink = sinkFor(saved, batchRatio);
          return chunk -> {
            if (!saved.sparse() || shard.partitions().contains(chunk.partition())) {
              sink.accept(chunk);
            }
          };
        });
  }

  /** A cell that has reached the count is that of a key with a row. */
  private boolean isPending(long cell) {
    return PendingKeys.ageIn(cell) < shard.rules.expireAfter()
        && (PendingKeys.ageIn(cell) > 0 || PendingKeys.countIn(cell) < shard.rules.minCount());
  }

  private boolean isAges(int table) {
    return table >= shard.model.size();
  }

  private SnapshotReader.Header headerOf(int t) {
    Table table = shard.stored.get(t);
    if (isAges(t)) {
      return SnapshotReader.Header.of(table, 1);
    }
    Optimizer optimizer =
        table.isSparse() ? sparse(t).optimizer : requireNonNull(shard.dense.get(t)).optimizer;
    return new SnapshotReader.Header(
        optimizer.stateName(table),
        table.isSparse(),
        table.width(),
        table.isSparse() ? sparse(t).stateFloats() : optimizer.states());
  }

  /** An age of 0 is left out. */
  private SnapshotWriter.Chunks rowsOf(int table, ProgressCallback onProgress) {
    SparseGroup group = shard.groupOf(table);
    int offset = sparse(table).offset + (isAges(table) ? 0 : sparse(table).width * Float.BYTES);
    return out -> {
      for (int row = 0; row < group.store.size(); row++) {
        long address = group.store.address(row);
        if (!group.isExpired(address) && (!isAges(table) || group.ageAt(address) > 0)) {
          out.sparseRows().add(RowStore.keyAt(address), address + offset);
          if (out.sparseRows().isFull()) {
            out.flushSparseRows();
          }
        }
      }
      out.flushSparseRows();
      onProgress.run();
    };
  }

  private Consumer<SnapshotReader.Chunk> sinkFor(SnapshotReader.Header saved, double batchRatio) {
    for (int t = 0; t < shard.stored.size(); t++) {
      DenseTable dense = shard.dense.get(t);
      if (dense != null && headerOf(t).name().equals(saved.name())) {
        return chunk -> dense.inherit(chunk, saved.width(), batchRatio);
      }
      if (headerOf(t).equals(saved)) {
        return sparseSink(t, batchRatio);
      }
    }
    for (int group = 0; group < shard.groups.size(); group++) {
      PendingKeys pending = shard.groups.get(group).pending;
      if (SnapshotReader.Header.ofPending(group).equals(saved)) {
        return chunk -> {
          while (chunk.keys().hasRemaining()) {
            pending.put(chunk.partition(), PendingKeys.older(chunk.keys().get()));
          }
        };
      }
    }
    return chunk -> {};
  }

  private Consumer<SnapshotReader.Chunk> sparseSink(int table, double batchRatio) {
    SparseTable columns = sparse(table);
    float[] scratch = new float[columns.stride];
    return chunk ->
        shard
            .groupOf(table)
            .load(
                shard.keysOf(chunk),
                isAges(table)
                    ? address ->
                        NativeMemory.putFloat(address + columns.offset, chunk.floats().get() + 1)
                    : address -> columns.inherit(address, chunk.floats(), scratch, batchRatio));
  }

  private SparseTable sparse(int table) {
    return requireNonNull(shard.sparse.get(table));
  }
}
