package io.weft.engine.model;

import com.google.common.io.Closer;
import io.weft.ps.keys.KeyIndex;
import io.weft.ps.table.SnapshotReader;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * A sparse table's rows in order of key. The model may be far larger than the worker that exports
 * it, so rows that do not fit in memory are sorted in runs on local disk and merged.
 */
final class SortedRows implements Closeable {
  /**
   * The heap that one key takes: in the {@link KeyIndex}, in that index's hash cells, and in the
   * copy that is sorted.
   */
  private static final int KEY_BYTES = 48;

  /** Takes rows in order. The array is reused. */
  interface Sink {
    void accept(long key, float[] row) throws IOException;
  }

  private record Run(Path file, int rows) {}

  private final int width;
  private final int rowsPerRun;
  private final Path scratch;
  private final List<Run> runs = new ArrayList<>();
  private final KeyIndex keys = new KeyIndex();
  private float[] values = new float[0];

  /** The keys in order, unless some have been added since. */
  private long[] sorted = new long[0];

  SortedRows(int width, long memoryBytes, Path scratch) {
    this.width = width;
    this.scratch = scratch;
    long rowBytes = KEY_BYTES + 2L * width * Float.BYTES;
    this.rowsPerRun = (int) Math.max(1, Math.min(memoryBytes, 1L << 30) / rowBytes);
  }

  /** Takes the weights of a chunk's rows. No key may come twice. */
  void addAll(SnapshotReader.Chunk chunk) throws IOException {
    for (int i = 0; i < chunk.count(); i++) {
      if (keys.size() == rowsPerRun) {
        spill();
      }
      int end = (keys.add(chunk.keys().get(i)) + 1) * width;
      if (values.length < end) {
        values = Arrays.copyOf(values, Math.min(2 * end, rowsPerRun * width));
      }
      chunk.floats().get(i * chunk.stride(), values, end - width, width);
    }
  }

  long size() {
    return keys.size() + runs.stream().mapToLong(Run::rows).sum();
  }

  /**
   * Gives the sink every row, in order of key. Call it only once all rows have been added; it may
   * be called more than once.
   */
  void forEach(Sink sink) throws IOException {
    if (runs.isEmpty()) {
      forEachInMemory(sink);
      return;
    }
    spill();
    try (Closer files = Closer.create()) {
      PriorityQueue<Reader> heads =
          new PriorityQueue<>(Comparator.comparingLong(reader -> reader.key));
      for (Run run : runs) {
        DataInputStream in =
            new DataInputStream(new BufferedInputStream(Files.newInputStream(run.file())));
        new Reader(files.register(in), run.rows()).advanceInto(heads);
      }
      for (Reader head = heads.poll(); head != null; head = heads.poll()) {
        sink.accept(head.key, head.row);
        head.advanceInto(heads);
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (Run run : runs) {
      Files.delete(run.file());
    }
  }

  private void spill() throws IOException {
    if (keys.size() == 0) {
      return;
    }
    Path file = Files.createTempFile(scratch, "export-", ".run");
    runs.add(new Run(file, keys.size()));
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      forEachInMemory(
          (key, row) -> {
            out.writeLong(key);
            for (float value : row) {
              out.writeFloat(value);
            }
          });
    }
    keys.clear();
    sorted = new long[0];
  }

  private void forEachInMemory(Sink sink) throws IOException {
    if (sorted.length != keys.size()) {
      sorted = new long[keys.size()];
      keys.view().get(sorted);
      Arrays.sort(sorted);
    }
    float[] row = new float[width];
    for (long key : sorted) {
      System.arraycopy(values, keys.find(key) * width, row, 0, width);
      sink.accept(key, row);
    }
  }

  private final class Reader {
    private final DataInputStream in;
    private final float[] row = new float[width];
    private int left;
    private long key;

    Reader(DataInputStream in, int rows) {
      this.in = in;
      this.left = rows;
    }

    void advanceInto(PriorityQueue<Reader> heads) throws IOException {
      if (left-- > 0) {
        key = in.readLong();
        for (int j = 0; j < width; j++) {
          row[j] = in.readFloat();
        }
        heads.add(this);
      }
    }
  }
}
