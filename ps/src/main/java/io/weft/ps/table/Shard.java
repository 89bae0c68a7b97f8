package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.core.task.CheckpointAttempt;
import io.weft.core.task.ProgressCallback;
import io.weft.core.training.LearningSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One server's partitions of every table, with their optimizer's state. It reads and updates
 * weights and makes snapshots, and knows nothing of lanes or workers. One thread at a time uses it:
 * first the one that loads it, and then the server's. Only a {@link Snapshot} may be used by
 * another meanwhile.
 */
public final class Shard {
  private static final String FILE_PREFIX = "partitions-";

  private final List<Table> tables;
  private final Partitions partitions;
  private final List<StoredTable> stored;

  /** A shard to which nothing has been applied. */
  public Shard(
      List<Table> tables, Partitions partitions, LearningSettings learning, ServerThreads threads) {
    this.tables = tables;
    this.partitions = partitions;
    this.stored =
        tables.stream()
            .<StoredTable>map(
                table ->
                    table.isSparse()
                        ? new SparseTable(table, partitions, learning, threads)
                        : new DenseTable(table, partitions, learning, threads))
            .toList();
  }

  /** The shard at one instant, which another thread may write, once, while training goes on. */
  public final class Snapshot implements CheckpointAttempt.Snapshot {
    private final List<List<StoredTable.Frozen>> frozen;

    private Snapshot(SnapshotScope scope) {
      frozen = stored.stream().map(table -> table.freeze(scope)).toList();
    }

    @Override
    public void writeTo(OutputStream out, ProgressCallback onProgress) throws IOException {
      SnapshotWriter writer = new SnapshotWriter(out, tables.size(), onProgress);
      for (int t = 0; t < frozen.size(); t++) {
        writer.table(tables.get(t), stored.get(t).stride(), frozen.get(t));
      }
    }

    /**
     * Releases the snapshot. Until it is closed or wholly written, every block that training
     * changes is held twice.
     */
    @Override
    public void close() {
      frozen.forEach(parts -> parts.forEach(StoredTable.Frozen::release));
    }
  }

  /** An empty holder of the shape that {@link #read} and {@link #update} take. */
  public Parameters newParameters() {
    return new Parameters(tables, partitions);
  }

  public boolean holdsAll(KeyIndex keys) {
    int checked = partitions.equals(Partitions.ALL) ? keys.size() : 0;
    while (checked < keys.size() && partitions.contains(Partitions.of(keys.key(checked)))) {
      checked++;
    }
    return checked == keys.size();
  }

  /** Fills in {@code weights} with the rows of its keys, and with the dense tables. */
  public void read(Parameters weights) {
    weights.fit();
    for (int t = 0; t < stored.size(); t++) {
      stored.get(t).read(weights.keysOf(t), weights.values(t));
    }
  }

  /**
   * Like {@link #read}, but a key that was never updated gets zeros and not its initial weights.
   */
  public void readAsSaved(Parameters weights) {
    read(weights);
    for (int t = 0; t < stored.size(); t++) {
      if (stored.get(t) instanceof SparseTable sparse) {
        sparse.clearUnknown(weights.keysOf(t), weights.values(t));
      }
    }
  }

  /** Takes this shard's part, if it has any, of a sparse row or a whole dense table. */
  public void set(int table, long key, float[] weights) {
    stored.get(table).set(key, weights);
  }

  public void update(Parameters gradient, Step step) {
    update(gradient, step, null);
  }

  /**
   * Applies a gradient. A step of no rows changes nothing.
   *
   * @param before if given, receives the weights of the gradient's keys as they were before this
   *     update
   */
  public void update(Parameters gradient, Step step, @Nullable Parameters before) {
    if (before != null) {
      for (int group = 0; group < gradient.groups(); group++) {
        before.keys(group).set(gradient.keys(group));
      }
      before.fit();
    }
    for (int t = 0; t < stored.size(); t++) {
      float[] overwritten = before == null ? null : before.values(t);
      if (step.rows() > 0) {
        stored.get(t).update(gradient.keysOf(t), gradient.values(t), step, overwritten);
      } else if (overwritten != null) {
        stored.get(t).read(gradient.keysOf(t), overwritten);
      }
    }
  }

  /** Takes a snapshot. Any earlier one that is not yet written becomes invalid. */
  public Snapshot snapshot(SnapshotScope scope) {
    return new Snapshot(scope);
  }

  /** About how large a snapshot would be. */
  public long bytes(SnapshotScope scope) {
    return stored.stream().mapToLong(table -> table.bytes(scope)).sum();
  }

  /** The name of this shard's file in a checkpoint: its first and last partition. */
  public String fileName() {
    return String.format(
        Locale.ROOT, "%s%04d-%04d", FILE_PREFIX, partitions.first(), partitions.end() - 1);
  }

  /** Whether a checkpoint's file, written on any number of servers, has some of this shard. */
  public boolean needs(String fileName) {
    String[] ends = fileName.substring(FILE_PREFIX.length()).split("-", 2);
    return partitions.overlaps(
        new Partitions(Integer.parseInt(ends[0]), Integer.parseInt(ends[1]) + 1));
  }

  /**
   * Loads this shard's partitions from one file of a checkpoint, replacing any rows of the same
   * keys.
   */
  public void load(InputStream in, ProgressCallback onProgress) throws IOException {
    SnapshotReader.read(
        in,
        tables,
        chunk -> {
          StoredTable table = stored.get(chunk.table());
          if (chunk.stride() != table.stride()) {
            throw new SnapshotReader.MismatchException(
                "its table %s was updated in another way".formatted(tables.get(chunk.table())));
          }
          if (partitions.contains(chunk.partition())) {
            table.load(chunk);
          }
          onProgress.run();
        });
  }
}
