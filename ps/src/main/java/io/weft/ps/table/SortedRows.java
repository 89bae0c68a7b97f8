package io.weft.ps.table;

import static java.util.Objects.requireNonNull;

import com.google.common.io.ByteStreams;
import com.google.common.io.FileBackedOutputStream;
import com.google.common.primitives.Longs;
import io.weft.core.task.ProgressCallback;
import io.weft.ps.keys.KeyIndex;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * The rows of a shard that no longer changes, in order of key and without those that have expired.
 * A server may have little memory to spare, so a group's keys are sorted a range at a time, and
 * kept in a temporary file. For one thread, which need not be the server's.
 */
public final class SortedRows implements Closeable {
  /** A range has about so many keys, or a sixteenth of all if that is more. */
  private static final int RANGE_KEYS = 1 << 20;

  private static final int MOST_RANGES = 16;
  private static final int SAMPLED_KEYS = 1 << 14;
  private static final int BYTES_IN_MEMORY = 1 << 20;

  /**
   * Takes the first {@code count} keys and their weights. The arrays are reused, and may be
   * changed.
   */
  public interface Sink {
    void accept(long[] keys, float[] weights, int count) throws IOException;
  }

  private record Sorted(FileBackedOutputStream keys, long count) {}

  private final Shard shard;
  private final ProgressCallback onProgress;
  private final Map<SparseGroup, Sorted> groups = new LinkedHashMap<>();

  public SortedRows(Shard shard, ProgressCallback onProgress) {
    this.shard = shard;
    this.onProgress = onProgress;
  }

  /** The number of a sparse table's keys. */
  public long size(int table) throws IOException {
    return sorted(shard.groupOf(table)).count();
  }

  /** How many keys have been left out of the tables that were asked for. */
  public long expired() {
    return groups.entrySet().stream()
        .mapToLong(group -> group.getKey().store.size() - group.getValue().count())
        .sum();
  }

  /** Gives the sink a sparse table's keys, with no weights. */
  public void forEachKey(int table, Sink sink) throws IOException {
    Sorted sorted = sorted(shard.groupOf(table));
    long[] keys = new long[RowBlock.SIZE];
    float[] none = {};
    ByteBuffer bytes = ByteBuffer.allocate(keys.length * Long.BYTES);
    try (InputStream in = sorted.keys().asByteSource().openBufferedStream()) {
      for (long left = sorted.count(); left > 0; left -= keys.length) {
        int count = (int) Math.min(left, keys.length);
        ByteStreams.readFully(in, bytes.array(), 0, count * Long.BYTES);
        bytes.asLongBuffer().get(keys, 0, count);
        sink.accept(keys, none, count);
        onProgress.run();
      }
    }
  }

  public void forEachRow(int table, Sink sink) throws IOException {
    SparseTable columns = requireNonNull(shard.sparse.get(table));
    RowBlock block = shard.groupOf(table).newBlock();
    KeyIndex wanted = new KeyIndex();
    int[] rows = new int[RowBlock.SIZE];
    float[] weights = new float[RowBlock.SIZE * columns.width];
    forEachKey(
        table,
        (keys, none, count) -> {
          wanted.set(LongBuffer.wrap(keys), count);
          block.find(wanted, 0, count, rows);
          columns.read(block.addresses, 0, count, weights);
          sink.accept(keys, weights, count);
        });
  }

  @Override
  public void close() throws IOException {
    for (Sorted group : groups.values()) {
      group.keys().reset();
    }
  }

  private Sorted sorted(SparseGroup group) throws IOException {
    Sorted known = groups.get(group);
    if (known == null) {
      FileBackedOutputStream file = new FileBackedOutputStream(BYTES_IN_MEMORY);
      groups.put(group, new Sorted(file, 0));
      known = new Sorted(file, sortInto(file, group));
      groups.put(group, known);
    }
    return known;
  }

  private long sortInto(OutputStream out, SparseGroup group) throws IOException {
    RowStore store = group.store;
    int ranges = Math.min(MOST_RANGES, store.size() / RANGE_KEYS + 1);
    long[] sample =
        LongStream.range(0, ranges == 1 ? 0 : SAMPLED_KEYS)
            .map(i -> RowStore.keyAt(store.address((int) (i * store.size() / SAMPLED_KEYS))))
            .sorted()
            .toArray();
    long[] keys = new long[store.size() / ranges / 8 * 9 + 8];
    ByteBuffer bytes = ByteBuffer.allocate(1 << 16);
    long total = 0;
    for (int range = 0; range < ranges; range++) {
      long lowest = range == 0 ? Long.MIN_VALUE : sample[range * SAMPLED_KEYS / ranges];
      long highest =
          range == ranges - 1 ? Long.MAX_VALUE : sample[(range + 1) * SAMPLED_KEYS / ranges] - 1;
      int count = 0;
      for (int row = 0; row < store.size(); row++) {
        long key = RowStore.keyAt(store.address(row));
        if (Long.compareUnsigned(key - lowest, highest - lowest) <= 0
            && !group.isExpired(store.address(row))) {
          keys = Longs.ensureCapacity(keys, count + 1, count / 4);
          keys[count++] = key;
        }
      }
      Arrays.sort(keys, 0, count);
      for (int from = 0; from < count; from += bytes.capacity() / Long.BYTES) {
        int length = Math.min(count - from, bytes.capacity() / Long.BYTES);
        bytes.asLongBuffer().put(keys, from, length);
        out.write(bytes.array(), 0, length * Long.BYTES);
      }
      total += count;
      onProgress.run();
    }
    return total;
  }
}
