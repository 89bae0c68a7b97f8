package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.core.task.CheckpointAttempt;
import io.weft.core.task.ProgressCallback;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;

/** One server's partitions of every table. One thread at a time uses it. */
public final class Shard {
  private static final String FILE_PREFIX = "partitions-";

  private final List<Table> tables;
  private final Partitions partitions;
  private final List<StoredTable> stored;

  /** A shard to which nothing has been applied. */
  public Shard(
      List<Table> tables, Partitions partitions, LearningSettings learning, ServerThreads cores) {
    this.tables = tables;
    this.partitions = partitions;
    this.stored =
        tables.stream()
            .<StoredTable>map(
                table ->
                    table.isSparse()
                        ? new SparseTable(table, partitions, learning, cores)
                        : new DenseTable(table, partitions, learning, cores))
            .toList();
  }

  /** The shard at one instant, which another thread may write, once, while training goes on. */
  public final class Snapshot implements CheckpointAttempt.Snapshot {
    private final List<StoredTable.Frozen> frozen;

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

    /** Until this, or a whole write, every block that changes is held twice. */
    @Override
    public void close() {
      frozen.forEach(StoredTable.Frozen::release);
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

  /** Fills in the weights of the holder's keys, and of the dense tables. */
  public void read(Parameters weights) {
    weights.fit();
    for (int t = 0; t < stored.size(); t++) {
      stored.get(t).read(weights.keys(), weights.values(t));
    }
  }

  /** The same, but with zeros in place of the first weights of a key that was never updated. */
  public void readAsSaved(Parameters weights) {
    read(weights);
    for (int t = 0; t < stored.size(); t++) {
      if (stored.get(t) instanceof SparseTable sparse) {
        sparse.clearUnknown(weights.keys(), weights.values(t));
      }
    }
  }

  /** Takes this shard's part, if it has any, of a sparse row or a whole dense table. */
  public void set(int table, long key, float[] weights) {
    stored.get(table).set(key, weights);
  }

  /** A step of no rows changes nothing. */
  public void update(Parameters gradient, Step step) {
    for (int t = 0; t < stored.size() && step.rows() > 0; t++) {
      stored.get(t).update(gradient.keys(), gradient.values(t), step, null);
    }
  }

  /** The same, leaving in {@code before} what {@link #read} would have given for its keys. */
  public void update(Parameters gradient, Step step, Parameters before) {
    before.keys().set(gradient.keys());
    if (step.rows() == 0) {
      read(before);
      return;
    }
    before.fit();
    for (int t = 0; t < stored.size(); t++) {
      stored.get(t).update(gradient.keys(), gradient.values(t), step, before.values(t));
    }
  }

  /** Taking one spoils any earlier snapshot that is not yet written. */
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
   * Takes this shard's partitions from one file of a checkpoint, over any rows of the same keys.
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
