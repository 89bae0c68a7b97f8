package io.weft.ps.table;

import static java.util.Objects.requireNonNull;

import io.weft.api.Table;
import io.weft.core.task.CheckpointAttempt;
import io.weft.core.task.ProgressCallback;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.ps.keys.KeyIndex;
import io.weft.ps.keys.Partitions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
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
  private final List<SparseGroup> groups;

  // By a table's place in the list; it is in one of the two.
  private final Map<Integer, DenseTable> dense = new TreeMap<>();
  private final Map<Integer, SparseTable> sparse = new TreeMap<>();

  private final TableGroups grouping;
  private final SharedCopies copies;
  private final KeyIndex loadedKeys = new KeyIndex();

  /** A shard to which nothing has been applied. */
  public Shard(
      List<Table> tables, Partitions partitions, LearningSettings learning, TaskThreads threads) {
    this.tables = tables;
    copies = new SharedCopies(threads);
    this.partitions = partitions;
    grouping = TableGroups.of(tables);
    groups =
        IntStream.range(0, grouping.count())
            .mapToObj(group -> new SparseGroup(group, tables, learning, threads))
            .toList();
    groups.forEach(group -> group.tables().forEach(table -> sparse.put(table.number, table)));
    for (int t = 0; t < tables.size(); t++) {
      if (!tables.get(t).isSparse()) {
        dense.put(t, new DenseTable(tables.get(t), partitions, learning, threads));
      }
    }
  }

  /** The shard at one instant, which another thread may write, once, while training goes on. */
  public final class Snapshot implements CheckpointAttempt.Snapshot {
    private final long bytes;
    private final List<RowSnapshot> rows;
    private final List<SnapshotWriter.Chunks> chunks;

    private Snapshot(SnapshotScope scope) {
      bytes = bytes(scope);
      rows = groups.stream().map(group -> group.freeze(scope)).toList();
      chunks = IntStream.range(0, tables.size()).mapToObj(this::freeze).toList();
    }

    private SnapshotWriter.Chunks freeze(int table) {
      SparseTable columns = sparse.get(table);
      return columns == null
          ? denseTable(table).freeze()
          : out -> rows.get(grouping.groupOf(tables.get(table))).write(columns, out);
    }

    @Override
    public void writeTo(OutputStream out, ProgressCallback onProgress) throws IOException {
      SnapshotWriter writer = new SnapshotWriter(out, tables.size(), onProgress);
      for (int t = 0; t < tables.size(); t++) {
        writer.table(tables.get(t), stride(t), bytes, chunks.get(t));
      }
    }

    /**
     * Releases the snapshot. Until it is closed or wholly written, every row that training changes
     * is held twice.
     */
    @Override
    public void close() {
      rows.forEach(RowSnapshot::release);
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
    readSparse(weights, false);
    copyDense(weights);
  }

  /**
   * Fills in only the rows of the keys. A key that was never updated gets its initial weights, or
   * zeros if {@code asSaved}.
   */
  public void readSparse(Parameters weights, boolean asSaved) {
    groups.forEach(group -> group.read(weights, asSaved));
  }

  /**
   * The array that starts with a dense table's weights. It is not a copy, and is only to be read.
   */
  public float[] denseWeights(int table) {
    return denseTable(table).weights();
  }

  public SharedCopies copies() {
    return copies;
  }

  public List<Table> tables() {
    return tables;
  }

  /** Takes this shard's part, if it has any, of a sparse row or a whole dense table. */
  public void set(int table, long key, float[] weights) {
    SparseTable columns = sparse.get(table);
    if (columns == null) {
      denseTable(table).set(weights);
    } else if (partitions.contains(Partitions.of(key))) {
      loadedKeys.set(LongBuffer.wrap(new long[] {key}), 1);
      groupOf(table).set(columns, loadedKeys, FloatBuffer.wrap(weights), tables.get(table).width());
    }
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
      copyDense(before);
    }
    if (step.rows() > 0) {
      groups.forEach(group -> group.update(gradient, step, before));
      dense.forEach((table, stored) -> stored.update(gradient.values(table), step));
    } else if (before != null) {
      readSparse(before, false);
    }
  }

  /** Takes a snapshot. Any earlier one that is not yet written becomes invalid. */
  public Snapshot snapshot(SnapshotScope scope) {
    return new Snapshot(scope);
  }

  /** About how large a snapshot would be. */
  public long bytes(SnapshotScope scope) {
    return groups.stream().mapToLong(group -> group.bytes(scope)).sum()
        + dense.values().stream().mapToLong(DenseTable::bytes).sum();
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
          if (chunk.stride() != stride(chunk.table())) {
            throw new SnapshotReader.MismatchException(
                "its table %s was updated in another way".formatted(tables.get(chunk.table())));
          }
          if (partitions.contains(chunk.partition())) {
            load(chunk);
          }
          onProgress.run();
        });
  }

  private void load(SnapshotReader.Chunk chunk) {
    SparseTable columns = sparse.get(chunk.table());
    if (columns == null) {
      denseTable(chunk.table()).load(chunk);
    } else {
      loadedKeys.set(chunk.keys(), chunk.count());
      groupOf(chunk.table()).set(columns, loadedKeys, chunk.floats(), chunk.stride());
    }
  }

  private void copyDense(Parameters into) {
    dense.forEach(
        (table, stored) ->
            System.arraycopy(stored.weights(), 0, into.fit(table), 0, into.length(table)));
  }

  /** The floats that a snapshot has for each key, or for each number of a dense table. */
  private int stride(int table) {
    SparseTable columns = sparse.get(table);
    return columns == null ? denseTable(table).stride() : columns.stride;
  }

  private DenseTable denseTable(int table) {
    return requireNonNull(dense.get(table));
  }

  private SparseGroup groupOf(int table) {
    return groups.get(grouping.groupOf(tables.get(table)));
  }
}
