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
import java.util.function.Consumer;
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

  /** The model's own tables. */
  final List<Table> model;

  /** Those that a pull or a push has. */
  private final List<Table> tables;

  /** Those that a snapshot has. */
  final List<Table> stored;

  final KeyRules rules;
  final List<SparseGroup> groups;
  private final Partitions partitions;

  // By a table's place among those stored; it is in one of the two.
  final Map<Integer, DenseTable> dense = new TreeMap<>();
  final Map<Integer, SparseTable> sparse = new TreeMap<>();

  private final TableGroups grouping;
  private final SharedCopies copies;
  private final KeyIndex loadedKeys = new KeyIndex();

  /** A shard to which nothing has been applied. */
  public Shard(
      List<Table> tables, Partitions partitions, LearningSettings learning, TaskThreads threads) {
    model = tables;
    rules = KeyRules.of(learning.options());
    this.tables = rules.exchanged(tables);
    stored = rules.stored(tables);
    copies = new SharedCopies(threads);
    this.partitions = partitions;
    grouping = TableGroups.of(tables);
    groups =
        IntStream.range(0, grouping.count())
            .mapToObj(group -> new SparseGroup(group, tables, learning, threads))
            .toList();
    groups.forEach(group -> group.storedTables().forEach(table -> sparse.put(table.number, table)));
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
    private final List<long[][]> pending;

    private Snapshot(SnapshotScope scope) {
      bytes = bytes(scope);
      rows = groups.stream().map(group -> group.freeze(scope)).toList();
      chunks = IntStream.range(0, stored.size()).mapToObj(this::freeze).toList();
      pending =
          groups.stream()
              .filter(group -> rules.countsRows() || rules.hasAges())
              .map(group -> group.pending.freeze(scope == SnapshotScope.CHANGES))
              .toList();
    }

    private SnapshotWriter.Chunks freeze(int table) {
      SparseTable columns = sparse.get(table);
      return columns == null
          ? denseTable(table).freeze()
          : out -> rows.get(grouping.groupOf(stored.get(table))).write(columns, out);
    }

    @Override
    public void writeTo(OutputStream out, ProgressCallback onProgress) throws IOException {
      SnapshotWriter writer = new SnapshotWriter(out, stored.size() + pending.size(), onProgress);
      for (int t = 0; t < stored.size(); t++) {
        writer.table(header(t), bytes, chunks.get(t));
      }
      for (int group = 0; group < pending.size(); group++) {
        long[][] cells = pending.get(group);
        writer.table(
            SnapshotReader.Header.ofPending(group),
            0,
            into -> {
              for (int partition = 0; partition < cells.length; partition++) {
                into.cellChunks(partition, cells[partition], cell -> true);
              }
            });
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

  /** The tables of a pull or a push. */
  public List<Table> tables() {
    return tables;
  }

  public Partitions partitions() {
    return partitions;
  }

  /** Takes this shard's part, if it has any, of a sparse row or a whole dense table. */
  public void set(int table, long key, float[] weights) {
    if (sparse.containsKey(table)) {
      setRows(table, new long[] {key}, weights, 1);
    } else {
      denseTable(table).set(weights);
    }
  }

  /**
   * Takes the rows of those of {@code count} distinct keys that it holds. Both arrays are changed.
   */
  public void setRows(int table, long[] keys, float[] weights, int count) {
    int width = stored.get(table).width();
    int held = 0;
    for (int i = 0; i < count; i++) {
      if (partitions.contains(Partitions.of(keys[i]))) {
        RowArrays.copy(weights, i * width, weights, held * width, width);
        keys[held++] = keys[i];
      }
    }
    loadedKeys.set(LongBuffer.wrap(keys), held);
    groupOf(table)
        .set(requireNonNull(sparse.get(table)), loadedKeys, FloatBuffer.wrap(weights), width);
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
      dense.forEach((table, held) -> held.update(gradient.values(table), step));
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
    int count =
        SnapshotReader.read(
            in,
            onProgress,
            (place, table) -> {
              Consumer<SnapshotReader.Chunk> sink = sinkFor(place, table);
              return chunk -> {
                if (partitions.contains(chunk.partition())) {
                  sink.accept(chunk);
                }
              };
            });
    // A checkpoint of release 0.1.0 has no ages.
    if (count < model.size()) {
      throw new SnapshotReader.MismatchException(
          "it has %s tables and the model has %s".formatted(count, model.size()));
    }
  }

  private Consumer<SnapshotReader.Chunk> sinkFor(int place, SnapshotReader.Header table)
      throws IOException {
    int group = place - stored.size();
    if (group >= 0) {
      if (group >= groups.size() || !table.equals(SnapshotReader.Header.ofPending(group))) {
        throw new SnapshotReader.MismatchException(
            "it has the table %s, which the model lacks".formatted(table.name()));
      }
      return chunk -> {
        while (chunk.keys().hasRemaining()) {
          groups.get(group).pending.put(chunk.partition(), chunk.keys().get());
        }
      };
    }
    if (!table.equals(SnapshotReader.Header.of(stored.get(place), table.stride()))) {
      throw new SnapshotReader.MismatchException(
          "it has the table %s of width %s where the model has %s"
              .formatted(table.name(), table.width(), stored.get(place)));
    }
    if (!table.equals(header(place))) {
      throw new SnapshotReader.MismatchException(
          "its table %s was updated in another way".formatted(stored.get(place)));
    }
    SparseTable columns = sparse.get(place);
    return columns == null
        ? denseTable(place)::load
        : chunk -> groupOf(place).set(columns, keysOf(chunk), chunk.floats(), chunk.stride());
  }

  /** Valid until the next call. */
  KeyIndex keysOf(SnapshotReader.Chunk chunk) {
    loadedKeys.set(chunk.keys(), chunk.count());
    return loadedKeys;
  }

  private void copyDense(Parameters into) {
    dense.forEach(
        (table, held) ->
            System.arraycopy(held.weights(), 0, into.fit(table), 0, into.length(table)));
  }

  private SnapshotReader.Header header(int table) {
    SparseTable columns = sparse.get(table);
    return SnapshotReader.Header.of(
        stored.get(table), columns == null ? denseTable(table).stride() : columns.stride);
  }

  private DenseTable denseTable(int table) {
    return requireNonNull(dense.get(table));
  }

  SparseGroup groupOf(int table) {
    return groups.get(grouping.groupOf(stored.get(table)));
  }
}
